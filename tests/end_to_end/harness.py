"""What the end-to-end tests share. ctest names the build directory in BUILD_DIRECTORY."""
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ["BUILD_DIRECTORY"]).resolve()
PLAIT = BUILD / "bin/plait"
PROGRAMS = BUILD / "tests/end_to_end"
FRONT_DOOR = PROGRAMS / "front_door"
SCENARIOS = PROGRAMS / "scenarios"
ENVIRONMENT = {name: value for name, value in os.environ.items()
               if not name.startswith(("PLAIT_", "GTEST_", "DEBUGINFOD_")) and name not in ("CC", "CXX")}


def place_of(marker, file):
    """FILE:LINE of the line of a test program that holds `marker`."""
    lines = (HERE / "programs" / file).read_text().splitlines()
    return f"{file}:{next(number for number, line in enumerate(lines, 1) if marker in line)}"


class EndToEnd(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def call(self, *command, status=0, stdin=os.devnull, **variables):
        """Runs a command in the test's folder, checks its exit status and returns all that it printed."""
        with open(stdin) as source:
            done = subprocess.run([str(word) for word in command], cwd=self.folder, stdin=source,
                                  stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                                  env=ENVIRONMENT | {name: str(value) for name, value in variables.items()})
        self.assertEqual(done.returncode, status, done.stdout)
        return done.stdout

    def result(self, *command, **keywords):
        """The same, but returns Plait's JSON, with the output as `printed`."""
        path = self.folder / "result.json"
        path.unlink(missing_ok=True)
        printed = self.call(*command, PLAIT_JSON=path, **keywords)
        return json.loads(path.read_text()) | {"printed": printed}

    def assert_command_replays(self, found, status=1):
        """Pastes the command that a report printed into a shell, and expects the same failure."""
        command = found["failure"]["command"]
        self.assertIn(command, found["printed"])
        again = self.result("sh", "-c", command, status=status)
        self.assertEqual((again["strategy"], again["executions"]), ("replay", 1))
        for field in ("kind", "events", "replay"):
            self.assertEqual(again["failure"][field], found["failure"][field])
