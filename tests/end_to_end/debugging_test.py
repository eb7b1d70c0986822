"""A replay under gdb, and what a long search shows while it runs."""
import os
import pty
import re
import signal
import subprocess

from harness import BUILD, ENVIRONMENT, FRONT_DOOR, HERE, PLAIT, SCENARIOS, EndToEnd, place_of

DEADLOCK = place_of("the deadlock's line", "bugs.hpp")


class Gdb(EndToEnd):
    def gdb(self, commands, *program):
        commands = ["set breakpoint pending on", f"source {BUILD}/lib/plait/plait.py", *commands]
        return self.call("gdb", "-batch", "-nx", *(f"--eval-command={line}" for line in commands),
                         "--args", *program)


class Debugger(Gdb):
    def replay_test(self, commands, *flags):
        test = (FRONT_DOOR, "--gtest_filter=Failing.Deadlock")
        token = self.result(*test, status=1)["failure"]["replay"]
        return self.gdb(commands, *test, f"--plait_replay={token}", *flags)

    def test_a_breakpoint_is_hit_in_each_thread_and_the_report_follows(self):
        printed = self.replay_test([f"break {DEADLOCK}", "run", "plait-stacks", "continue", "continue"])
        self.assertEqual(len(re.findall(r"Breakpoint 1, lock_both", printed)), 2, printed)
        self.assertRegex(printed, r"(?is)deadlock.*--plait_replay=.*exited with code 01")

    def test_every_threads_stack_shows_at_the_failure(self):
        printed = self.replay_test(["run", "plait-stacks full", "continue"], "--plait_break_at=failure")
        stacks = re.split(r"(?m)^T\d+(?: \(current\))?:$", printed)[1:]
        self.assertEqual(len(stacks), 2, printed)
        for stack in stacks:
            self.assertRegex(stack, rf"in lock_both \(.*{DEADLOCK}")
        self.assertIn("opposite=true", stacks[0])
        self.assertIn("exited with code 01", printed)

    def test_a_real_thread_of_the_programs_stays_out_of_the_replay(self):
        test = (FRONT_DOOR, "--gtest_filter=FailingBesideARealThread.LosesAnUpdate")
        token = self.result(*test, status=1)["failure"]["replay"]
        printed = self.gdb(["run"], *test, f"--plait_replay={token}")
        self.assertRegex(printed, r"(?is)assertion.*--plait_replay=.*exited with code 01")

    def test_a_step_stops_in_the_thread_that_takes_it(self):
        program = ("--", SCENARIOS, "deadlock")
        failure = self.result(PLAIT, "run", *program, status=1)["failure"]
        locks = [event for event in failure["events"] if event["op"] == "lock"]
        self.assertEqual({event["thread"] for event in locks}, {0, 1})
        for event in locks:
            printed = self.gdb(["run", "backtrace", "plait-stacks 0"], PLAIT, "run", "--replay",
                               failure["replay"], "--break-at", event["step"], *program)
            self.assertIn(f"bugs.hpp:{event['line']}", printed)
            self.assertIn(f"T{event['thread']} (current):", printed)

    def test_a_wrapper_replays_at_each_run(self):
        token = self.result(PLAIT, "run", "--", SCENARIOS, "deadlock", status=1)["failure"]["replay"]
        printed = self.gdb([f"set exec-wrapper {PLAIT} run --replay {token} --", "run", "run"], SCENARIOS, "deadlock")
        self.assertEqual(printed.count("Replayed: 1 execution"), 2, printed)


class Rebuilt(Gdb):
    def build(self, *flags):
        self.call(PLAIT, "cc", "-g", *flags, HERE / "programs/reload.c", "-o", "reload")

    def setUp(self):
        super().setUp()
        self.build()
        self.found = self.result(PLAIT, "run", "--", "./reload", status=1)
        self.replay = (PLAIT, "run", "--replay", self.found["failure"]["replay"], "--", "./reload")

    def test_a_race_replays_after_the_code_has_moved(self):
        self.build("-DLOGS")
        again = self.result(*self.replay, status=1)
        self.assertIn("The code has moved", again["printed"])
        self.assertEqual(again["failure"]["events"], self.found["failure"]["events"])
        self.assert_command_replays(again)
        self.assertRegex(self.gdb(["break greet", "run", "continue"], *self.replay), r"(?s)1, greet.*Data race")

    def test_so_does_one_that_is_pinned(self):
        self.build("-DLOGS")
        pinned = self.result(PLAIT, "run", "--regression", self.found["failure"]["replay"], "./reload", status=1)
        self.assertEqual((pinned["executions"], pinned["failure"]["events"]), (1, self.found["failure"]["events"]))

    def test_a_race_that_has_been_mended_does_not(self):
        self.build("-DLOGS", "-DKEEPS")
        self.assertIn("The schedule fits the program", self.call(*self.replay))

    def test_the_story_spells_values_by_their_types(self):
        for words in ("loads 1.5 from share", "loads -3 from trend", "-4.5", "updates reads to 4000000001"):
            self.assertIn(words, self.found["printed"])


class LongSearch(EndToEnd):
    def start(self, stderr, *options):
        search = subprocess.Popen(
            [PLAIT, "run", "--strategy=random", "--time=1h", *options, "--", SCENARIOS, "ordered"],
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=stderr, text=True,
            env=ENVIRONMENT | {"TERM": "xterm"}, start_new_session=True,
            # A shell ignores the signal in what it starts in the background, and children inherit that.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        self.addCleanup(search.communicate)
        self.addCleanup(search.kill)
        return search

    def assert_ctrl_c_gives_the_result_so_far(self, search):
        os.killpg(search.pid, signal.SIGINT)
        self.assertRegex(search.stdout.read(), r"(?s)executions.*interrupted")
        self.assertEqual(search.wait(), -signal.SIGINT)

    def test_a_terminal_gets_one_live_line(self):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        search = self.start(terminal, "--jobs=2")
        os.close(terminal)
        shown = ""
        while shown.count("left") < 2:
            shown += os.read(screen, 1000).decode()
        self.assertRegex(shown, r"^(\r\x1b\[Kplait: \d+ executions, \d+/s, \d+ min left[^\n\r]*){2}")
        self.assert_ctrl_c_gives_the_result_so_far(search)

    def test_a_log_gets_plain_lines(self):
        search = self.start(subprocess.PIPE)
        self.assertRegex(search.stderr.readline(), r"^plait: \d+ executions, \d+/s, \d+ min left \(.*\)\n")
        self.assert_ctrl_c_gives_the_result_so_far(search)
