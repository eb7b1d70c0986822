"""tools/benchmark/run, on the programs that are already built."""
import shutil

from harness import BUILD, HERE, EndToEnd


class Script(EndToEnd):
    def run_script(self, *options, status=0):
        (self.folder / "benchmark").mkdir()
        (self.folder / "build").symlink_to(BUILD)
        (self.folder / "setup.sh").write_text("plait_root=.\ninstall_test_packages() { :; }\ncmake() { :; }\n")
        script = shutil.copy(HERE.parent.parent / "tools/benchmark/run", self.folder / "benchmark")
        return self.call(script, "--benchmark_min_time=0.001", *options, status=status)

    def test_the_options_for_finding_bugs_leave_the_other_programs_their_rows(self):
        printed = self.run_script("--seeds=1", "--limit=0.5", "--benchmark_filter=^marks/off|^find/auto/setters/3/")
        self.assertIn("\nmarks/off", printed)
        self.assertIn("\nfind/auto/setters/3/", printed)

    def test_a_bad_option_is_an_error(self):
        self.assertIn("Usage", self.run_script("--seeds=0", "--benchmark_filter=^marks/off", status=2))

    def test_a_filter_that_leaves_nothing_is_an_error(self):
        self.assertIn("No benchmark matches", self.run_script("--benchmark_filter=^nothing", status=2))
