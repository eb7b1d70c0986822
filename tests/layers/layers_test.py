"""Includes point one way, between the folders of runtime/ and from the command into them."""
import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# The layers just below each one. A file may include those, and whatever they may include. A path belongs to the
# longest name that it starts with.
BELOW = {
    "include/": [],
    "runtime/data/": ["include/"],
    "runtime/support/": ["include/"],
    "runtime/options/": ["runtime/support/"],
    "runtime/memory/": ["runtime/support/"],
    "runtime/corpus/": ["runtime/data/", "runtime/options/"],
    "runtime/report/": ["runtime/data/", "runtime/support/"],
    "runtime/strategies/": ["runtime/data/", "runtime/memory/"],
    "runtime/execution/": ["runtime/strategies/"],
    "runtime/detectors/": ["runtime/execution/"],
    # All that knows the insides of the C library is in this one file, and the recorder needs it too.
    "runtime/model/glibc.hpp": ["runtime/strategies/"],
    # Recording and replaying run on real threads. Only exploring knows of executions.
    "runtime/traffic/": ["runtime/options/", "runtime/model/glibc.hpp"],
    "runtime/traffic/marks/explored/": ["runtime/traffic/traffic."],
    "runtime/traffic/wire/explored/": ["runtime/traffic/traffic."],
    "runtime/traffic/traffic.": ["runtime/traffic/marks/explored/", "runtime/traffic/", "runtime/execution/"],
    "runtime/model/": ["runtime/detectors/", "runtime/traffic/wire/explored/"],
    "runtime/shims/": ["runtime/model/"],
    "runtime/controller/": ["runtime/shims/", "runtime/corpus/", "runtime/report/"],
    "runtime/frontends/": ["runtime/controller/"],
    "tools/command/": ["runtime/corpus/", "runtime/report/", "runtime/traffic/"],
}


def layer_of(path):
    names = [name for name in BELOW if path.startswith(name)]
    if not names:
        raise AssertionError(f"{path} belongs to no layer.")
    return max(names, key=len)


def may_include(source, header):
    reached = [layer_of(source)]
    for layer in reached:
        reached.extend(lower for lower in BELOW[layer] if lower not in reached)
    return layer_of(header) in reached


def includes():
    """Each source file with each of the project's headers that it includes."""
    for folder in "include", "runtime", "tools/command":
        for source in sorted((ROOT / folder).rglob("*.[ch]pp")):
            for name in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', source.read_text(), re.MULTILINE):
                places = source.parent, ROOT / folder, ROOT / "runtime", ROOT / "include"
                header = next((place / name for place in places if (place / name).is_file()), None)
                if header is not None:
                    yield str(source.relative_to(ROOT)), str(header.resolve().relative_to(ROOT))


class Layers(unittest.TestCase):
    def test_no_include_points_up_or_across(self):
        found = list(includes())
        self.assertIn(("runtime/shims/shim.hpp", "runtime/execution/execution.hpp"), found)
        self.assertEqual([pair for pair in found if not may_include(*pair)], [])

    def test_the_table_forbids_what_the_architecture_does(self):
        for source, header in (("runtime/model", "shims"), ("runtime/execution", "model"),
                               ("runtime/detectors", "model"), ("runtime/strategies", "execution"),
                               ("runtime/report", "execution"), ("runtime/traffic/wire/live", "execution"),
                               ("tools/command", "execution"), ("include/plait", "support")):
            self.assertFalse(may_include(f"{source}/a.cpp", f"runtime/{header}/b.hpp"), (source, header))
