"""Test binaries as their users see them: what they print, write and exit with."""
import json
import shutil
from xml.etree import ElementTree

from harness import FRONT_DOOR, PROGRAMS, EndToEnd, place_of

SHORT = "--gtest_filter=Plain.StartsEveryExecutionFromTheSameMemory"


class GoogleTest(EndToEnd):
    def fail_test(self, name, *flags, program=FRONT_DOOR):
        return self.result(program, f"--gtest_filter={name}", *flags, status=1)

    def test_failures_have_their_kind_and_a_command_that_replays_them(self):
        for name, kind, text in [
            ("Failing.Deadlock", "deadlock", place_of("the deadlock's line", "bugs.hpp")),
            ("Failing.LostUpdate", "assertion", "Which is: 1"),
            ("Failing.AssertInAThread", "assertion", place_of("the assertion's line", "failing_tests.cpp")),
            ("Failing.Crash", "crash", "null pointer"),
            ("Failing.MockCalledOutOfOrder", "assertion", "Unexpected mock function call"),
            ("Failing.MockLeakedAndNeverCalled", "assertion", "never called"),
            ("Failing/FailingFixture.LosesIfCareless/1", "assertion", "noticed in TearDown"),
        ]:
            with self.subTest(name):
                found = self.fail_test(name, "--plait_seed=5")
                self.assertEqual(found["failure"]["kind"], kind)
                self.assertIn(text, found["printed"])
                self.assert_command_replays(found)

    def test_the_command_runs_earlier_tests_only_if_the_failure_needs_them(self):
        found = self.fail_test("FailingLater.*")
        self.assert_command_replays(found)
        printed = self.call("sh", "-c", found["failure"]["command"], status=1)
        self.assertIn("InitialisesAStatic", printed)
        self.assertIn("[  SKIPPED ] FailingLater.IsSearchedToo", printed)
        alone = self.fail_test("Plain.Ordinary*:Failing.Deadlock")["failure"]["command"]
        self.assertNotIn("[ RUN      ] Plain", self.call("sh", "-c", alone, status=1))

    def test_a_later_pass_leaves_a_failures_file_alone(self):
        self.assertEqual(self.fail_test("Failing.Deadlock:FailingLater.Is*")["subject"], "Failing.Deadlock")

    def test_a_low_limit_on_descriptors_is_raised_or_named(self):
        self.call("sh", "-c", 'ulimit -Sn 256 && exec "$@"', "sh", FRONT_DOOR, SHORT)
        refused = self.call("sh", "-c", 'ulimit -n 256 && exec "$@"', "sh", FRONT_DOOR, SHORT, status=1)
        self.assertIn("ulimit -n", refused)

    def test_the_command_quotes_an_awkward_path(self):
        program = shutil.copy(FRONT_DOOR, self.folder / "it's a $test")
        self.assert_command_replays(self.fail_test("Failing.Deadlock", program=program))

    def test_the_frameworks_mutexes_stay_out_of_the_trace(self):
        events = self.fail_test("Failing.MockCalledOutOfOrder")["failure"]["events"]
        self.assertIn("spawn", [event["op"] for event in events])
        self.assertEqual([event for event in events if event["op"] in ("lock", "unlock")], [])

    def test_all_tests_run_in_one_process_and_xml_tells_of_each(self):
        self.call(FRONT_DOOR, "--gtest_output=xml:report.xml", "--plait_executions=200", status=1)
        cases = {f"{case.get('classname')}.{case.get('name')}": case
                 for case in ElementTree.parse(self.folder / "report.xml").iter("testcase")}
        failed = {name for name, case in cases.items() if case.find("failure") is not None}
        self.assertEqual(failed, {name for name in cases if name.startswith(("Failing.", "Pinned."))}
                         | {"Failing/FailingFixture.LosesIfCareless/1", "FailingBesideARealThread.LosesAnUpdate",
                            "FailingLater.ChangesTheStepsOfAFailure"})
        self.assertEqual({name for name, case in cases.items() if case.get("result") == "skipped"},
                         {"Skipping.Always", "SkippingFixture.NeverRunsItsBody"})
        lost = cases["Failing.LostUpdate"]
        self.assertIn('<lost & "gone">', lost.find("failure").get("message"))
        self.assertIn(lost.find(".//property[@name='plait_replay']").get("value"), lost.find("failure").text)
        self.assertTrue(lost.get("file").endswith("failing_tests.cpp"))

    def test_a_skip_keeps_its_reason(self):
        self.assertIn("no device", self.call(FRONT_DOOR, "--gtest_filter=SkippingFixture.*"))

    def test_a_flag_beats_a_variable_which_beats_the_source(self):
        self.assertEqual(self.result(FRONT_DOOR, SHORT)["executions"], 50)
        self.assertEqual(self.result(FRONT_DOOR, SHORT, PLAIT_EXECUTIONS=7)["executions"], 7)
        both = self.result(FRONT_DOOR, SHORT, "--plait_executions=9", PLAIT_EXECUTIONS=7)
        self.assertEqual(both["executions"], 9)

    def test_a_bad_flag_or_variable_stops_the_binary_before_any_test(self):
        for flags, variables, text in [
            (["--plait_sede=1"], {}, "no option --plait_sede"),
            (["--plait_seed"], {}, "needs a value"),
            (["--plait_strategy=psychic"], {}, "psychic"),
            (["--plait_replay=plait1-cut"], {}, "damaged"),
            ([], {"PLAIT_TIME": "soon"}, "duration"),
        ]:
            with self.subTest(text):
                printed = self.call(FRONT_DOOR, SHORT, *flags, status=2, **variables)
                self.assertIn(text, printed)
                self.assertNotIn("RUN", printed)

    def test_another_tests_token_does_not_fit(self):
        token = self.fail_test("Failing.Deadlock")["failure"]["replay"]
        self.assertIn("does not fit", self.call(FRONT_DOOR, SHORT, f"--plait_replay={token}", status=2))

    def test_each_test_finds_its_own_token_in_a_log(self):
        (self.folder / "log").write_text(self.fail_test("Failing.Deadlock:Failing.LostUpdate")["printed"])
        for name, kind in (("Failing.Deadlock", "deadlock"), ("Failing.LostUpdate", "assertion")):
            self.assertEqual(self.fail_test(name, "--plait_replay=log")["failure"]["kind"], kind)

    def test_a_bad_option_in_the_source_fails_its_test(self):
        self.assertIn("psychic", self.fail_test("Failing.BadOption")["error"])

    def test_a_folder_gets_a_result_for_each_test(self):
        self.call(FRONT_DOOR, "--gtest_filter=Few/Threads.Get*", "--plait_json=results/")
        subjects = {json.loads(path.read_text())["subject"] for path in (self.folder / "results").iterdir()}
        self.assertEqual(subjects, {f"Few/Threads.GetTheirParameter/{number}" for number in (0, 1)})

    def test_clang_builds_tests_that_see_atomics(self):
        found = self.fail_test("Failing.LostUpdate", program=PROGRAMS / "front_door_clang")
        self.assertEqual(found["failure"]["kind"], "assertion")
        self.assert_command_replays(found)


class Regressions(EndToEnd):
    def setUp(self):
        super().setUp()
        self.token = self.pinned(1)["failure"]["replay"]

    def pinned(self, status, **variables):
        return self.result(FRONT_DOOR, "--gtest_filter=Pinned.*", status=status, **variables)

    def test_a_pin_that_still_fails_needs_one_execution(self):
        found = self.pinned(1, PINNED_TOKEN=self.token)
        self.assertEqual((found["executions"], found["failure"]["strategy"]), (1, "regression"))

    def test_a_fixed_bug_is_searched_for_again(self):
        passed = self.pinned(0, PINNED_TOKEN=self.token, EDIT="fix")
        self.assertGreater(passed["executions"], 1)

    def test_a_pin_that_no_longer_fits_says_so_and_finds_the_bug(self):
        found = self.pinned(1, PINNED_TOKEN=self.token, EDIT="unrelated")
        self.assertEqual(found["failure"]["kind"], "deadlock")
        self.assertIn("no longer fits", found["printed"])
