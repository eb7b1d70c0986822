"""Building programs/subjects.cpp, and running its subjects."""
import tempfile
from pathlib import Path

from harness import PLAIT, EndToEnd

PROGRAMS = Path(__file__).resolve().parent / "programs"
SOURCE = PROGRAMS / "subjects.cpp"
GCC, CLANG = "g++", "clang++-19"


def line_of(marker):
    return next(number for number, line in enumerate(SOURCE.read_text().splitlines(), 1) if marker in line)


class Subjects(EndToEnd):
    program = None

    def build(self, compiler, *flags):
        self.program = self.folder / "subjects"
        self.call(PLAIT, "c++", "-std=c++17", "-g", *flags, SOURCE, "-o", self.program, CXX=compiler)

    def explore(self, subject, *options, executions=100, **keywords):
        return self.result(PLAIT, "run", f"--executions={executions}", *options, "--", self.program, subject,
                           **keywords)

    def assert_finds(self, subject, kind):
        found = self.explore(subject, status=1)
        self.assertEqual(found["failure"]["kind"], kind, found["printed"])
        self.assert_command_replays(found)
        return found


class BuiltOnce(Subjects):
    """Its tests share one build, by `compiler` with `flags`."""

    def setUp(self):
        super().setUp()
        if type(self).program is None:
            lasting = tempfile.TemporaryDirectory()
            self.addClassCleanup(lasting.cleanup)
            self.build(self.compiler, *self.flags)
            type(self).program = self.program = self.program.rename(Path(lasting.name) / "subjects")
