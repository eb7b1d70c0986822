"""Programs that are built for gcov or llvm-cov."""
import re

from harness import PLAIT
from subjects import CLANG, GCC, Subjects, line_of


class Coverage(Subjects):
    def assert_counts(self, read_counts):
        """`read_counts` gives the count of each line by its number, and forgets what has been counted."""
        searched = self.explore("branches")
        self.assertEqual(searched["verdict"], "verified")
        counts = read_counts()
        # The last schedule is run once more, as a check.
        self.assertEqual(counts[line_of("// always runs")], searched["executions"] + 1)
        self.assertIn(counts[line_of("// rarely runs")], range(1, searched["executions"]))
        self.assertEqual(counts[line_of("// never runs")], 0)

        self.assertEqual(self.explore("branches", "--strategy=states")["verdict"], "verified")
        self.assertGreater(read_counts()[line_of("// rarely runs")], 0)
        self.explore("branches", "--strategy=random", "--reset=fork", "--jobs=2", executions=20)
        self.assertEqual(read_counts()[line_of("// always runs")], 21)
        self.assert_finds("deadlock", "deadlock")
        self.assertGreater(read_counts()[line_of("// second put")], 0)

        # Two threads run the same lines at once here. Their counters make no race.
        self.assertEqual(self.explore("correct")["verdict"], "passed")

    def gcov(self, *command):
        [data] = self.folder.glob("*.gcda")
        own = self.call(*command, "-t", data).split("subjects.cpp\n", 1)[1].split("Source:")[0]
        data.unlink()
        lines = reversed(re.findall(r"^ *([\d#]+)\*?: *(\d+):", own, re.MULTILINE))
        return {int(line): int(count.replace("#", "0")) for count, line in lines}

    def llvm_cov(self):
        self.call("llvm-profdata-19", "merge", "default.profraw", "-o", "merged")
        traced = self.call("llvm-cov-19", "export", "-format=lcov", "-instr-profile=merged", self.program)
        own = traced.split("subjects.cpp\n", 1)[1].split("end_of_record")[0]
        return {int(line): int(count) for line, count in re.findall(r"^DA:(\d+),(\d+)", own, re.MULTILINE)}

    def test_gcc_counts_every_execution_and_its_ubsan_reports(self):
        self.build(GCC, "--coverage", "-fsanitize=undefined")
        self.assert_counts(lambda: self.gcov("gcov"))
        self.assert_finds("undefined", "misuse")

        self.call("strip", self.program)
        self.assertIn("Do not strip it", self.explore("correct", status=2)["error"])

    def test_the_counters_of_gccs_profiles_make_no_race(self):
        self.build(GCC, "-fprofile-generate")
        self.assertEqual(self.explore("correct")["verdict"], "passed")

    def test_clang_counts_every_execution_with_atomic_counters(self):
        self.build(CLANG, "--coverage", "-fprofile-update=atomic")
        self.assert_counts(lambda: self.gcov("llvm-cov-19", "gcov"))

        # They are no scheduling points, so a token still fits without them.
        token = self.explore("lost_update", status=1)["failure"]["replay"]
        self.build(CLANG)
        self.assertIn("Replayed", self.call(PLAIT, "run", "--replay", token, self.program, "lost_update", status=1))

    def test_clang_counts_every_execution_by_source_and_its_ubsan_reports(self):
        self.build(CLANG, "-fprofile-instr-generate", "-fcoverage-mapping", "-fsanitize=undefined")
        self.assert_counts(self.llvm_cov)
        self.assert_finds("undefined", "misuse")
