#!/usr/bin/env python3
"""Runs clang-tidy on every C and C++ file in the repository, or on those under the given paths.

Nearly all of clang-tidy's time goes to library headers, so files with the same flags are checked together,
as one translation unit. A file that clashes with another of its batch waits for the next.
"""
import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LARGEST_BATCH = 40
Flags = tuple[str, ...]


def run(*command: object) -> "subprocess.CompletedProcess[str]":
    return subprocess.run([str(word) for word in command], cwd=ROOT, text=True, check=False,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


def preprocessor_flags(command: str) -> Flags:
    words = shlex.split(command.replace("-isystem ", "-isystem"))
    return tuple(word for word in words if word.startswith(("-I", "-D", "-U", "-isystem", "-std=")))


def group_by_flags(build: Path, paths: list[str]) -> dict[Flags, list[Path]]:
    entries = json.loads((build / "compile_commands.json").read_text())
    known = {Path(entry["file"]).resolve(): preprocessor_flags(entry["command"]) for entry in entries}
    groups = defaultdict(list)
    for name in run("git", "ls-files", "-z", *paths).stdout.split("\0"):
        file = ROOT / name
        if file.suffix in (".c", ".cpp"):
            # The tests compile some programs themselves, as a user would.
            usual = ("-std=c++20", f"-I{ROOT}/include") if file.suffix == ".cpp" else ()
            groups[("-xc++" if file.suffix == ".cpp" else "-xc", *known.get(file, usual))].append(file)
    return groups


def write_unit(unit: Path, files: list[Path]) -> None:
    unit.write_text("".join(f'#define main main_{number}\n#include "{file}"  // NOLINT\n#undef main\n'
                            for number, file in enumerate(files)))


def files_with_errors(unit: Path, flags: Flags, files: list[Path]) -> list[Path]:
    output = run("clang++-19", "-fsyntax-only", "-w", "-ferror-limit=0", *flags, unit).stdout
    blamed = set(re.findall(r"^(.*?):\d+:\d+: (?:fatal )?error", output, re.MULTILINE))
    if not blamed:
        return []
    return [file for file in files[1:] if str(file) in blamed] or files[len(files) // 2:]


def check(flags: Flags, files: list[Path]) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        unit = Path(folder) / "unit.cpp"
        batch = files
        write_unit(unit, batch)
        while len(batch) > 1 and (clashing := files_with_errors(unit, flags, batch)):
            batch = [file for file in batch if file not in clashing]
            write_unit(unit, batch)
        result = run("clang-tidy-19", "--quiet", "--config-file=.clang-tidy", unit, "--", "-w", *flags)
    if result.returncode != 0:
        print(result.stdout, flush=True)
    rest = [file for file in files if file not in batch]
    return (not rest or check(flags, rest)) and result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a configured build directory")
    parser.add_argument("paths", nargs="*")
    arguments = parser.parse_args()
    batches = [(flags, files[start:start + LARGEST_BATCH])
               for flags, files in group_by_flags(arguments.build, arguments.paths).items()
               for start in range(0, len(files), LARGEST_BATCH)]
    batches.sort(key=lambda batch: -len(batch[1]))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        clean = list(pool.map(lambda batch: check(*batch), batches))
    print(f"clang-tidy checked {sum(len(files) for _, files in batches)} files")
    return 0 if clean and all(clean) else 1


if __name__ == "__main__":
    sys.exit(main())
