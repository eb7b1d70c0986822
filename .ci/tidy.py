#!/usr/bin/env python3
"""Runs clang-tidy on every C and C++ file in the repository, or on those under the given paths.

Nearly all of clang-tidy's time goes to library headers, so the files of each part of the project are checked
together, as one translation unit. A file that clashes with another of its batch waits for the next.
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
STANDARDS = {".c": "-std=c17", ".cpp": "-std=c++23"}
# A file belongs to the first that its path begins with.
PARTS = ("runtime/controller", "runtime/frontends", "runtime/report", "runtime/shims", "runtime/traffic", "runtime",
         "tests/conformance", "tests/traffic_marks", "tests", "tools/command", "tools", "examples/primitives", "")
Flags = tuple[str, ...]


def run(*command: object) -> "subprocess.CompletedProcess[str]":
    return subprocess.run([str(word) for word in command], cwd=ROOT, text=True, check=False,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


def preprocessor_flags(command: str) -> Flags:
    words = shlex.split(command.replace("-isystem ", "-isystem"))
    return tuple(word for word in words
                 if word.startswith(("-I", "-D", "-isystem", "-std=")) and word != "-DNDEBUG")


def sources_in(file: Path) -> list[Path]:
    """The file itself, unless CMake wrote it to compile several as one."""
    if file.parent.name != "Unity":
        return [file]
    return [Path(name) for name in re.findall(r'#include "(.*)"', file.read_text())]


def batches_of(build: Path, paths: list[str]) -> list[tuple[Flags, list[Path]]]:
    """Each has all the include directories and macros of its files."""
    entries = json.loads((build / "compile_commands.json").read_text())
    known = {source.resolve(): preprocessor_flags(entry["command"])
             for entry in entries for source in sources_in(Path(entry["file"]))}
    groups = defaultdict(list)
    for name in run("git", "ls-files", "-z", *paths).stdout.split("\0"):
        file = ROOT / name
        if file.suffix in STANDARDS:
            # The tests compile some programs themselves, as a user would.
            flags = known.setdefault(file, (f"-I{ROOT}/include",))
            standard = next((flag for flag in flags if flag.startswith("-std=")), STANDARDS[file.suffix])
            groups[standard, next(part for part in PARTS if name.startswith(part))].append(file)
    return [(("-xc++" if "++" in standard else "-xc", standard,
              *dict.fromkeys(flag for file in files for flag in known[file])), files)
            for (standard, _), files in groups.items()]


def write_unit(unit: Path, files: list[Path]) -> None:
    unit.write_text("".join(f'#define main main_{number}\n#include "{file}"  // NOLINT\n#undef main\n'
                            for number, file in enumerate(files)))


def clashing(output: str, files: list[Path]) -> list[Path]:
    blamed = set(re.findall(r"^(.*?):\d+:\d+: error: .*\[clang-diagnostic-error\]$", output, re.MULTILINE))
    if not blamed or len(files) == 1:
        return []
    return [file for file in files[1:] if str(file) in blamed] or files[len(files) // 2:]


def check(flags: Flags, files: list[Path]) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        unit = Path(folder) / "unit.cpp"
        batch = files
        while True:
            write_unit(unit, batch)
            result = run("clang-tidy-22", "--quiet", "--config-file=.clang-tidy", unit, "--", "-w", "-ferror-limit=0",
                         *flags)
            if not (later := clashing(result.stdout, batch)):
                break
            batch = [file for file in batch if file not in later]
    if result.returncode != 0:
        print(result.stdout, flush=True)
    rest = [file for file in files if file not in batch]
    return (not rest or check(flags, rest)) and result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a configured build directory")
    parser.add_argument("paths", nargs="*")
    arguments = parser.parse_args()
    batches = sorted(batches_of(arguments.build, arguments.paths), key=lambda batch: -len(batch[1]))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        clean = list(pool.map(lambda batch: check(*batch), batches))
    print(f"clang-tidy checked {sum(len(files) for _, files in batches)} files")
    return 0 if clean and all(clean) else 1


if __name__ == "__main__":
    sys.exit(main())
