"""`plait run`: its verdicts, its complaints, and the reset between executions."""
import json

from harness import HERE, PLAIT, PROGRAMS, SCENARIOS, EndToEnd


class Run(EndToEnd):
    def find_deadlock(self, *options):
        return self.result(PLAIT, "run", *options, "--", SCENARIOS, "deadlock", "it's; $odd", status=1)

    def test_each_strategy_finds_the_deadlock_and_prints_a_command_that_replays_it(self):
        for options in ("--strategy=auto", "--strategy=random", "--strategy=pct", "--strategy=dfs", "--jobs=2"):
            with self.subTest(options):
                found = self.find_deadlock(options)
                self.assertEqual(found["failure"]["kind"], "deadlock")
                self.assert_command_replays(found)

    def test_only_a_googletest_binary_without_lines_is_told_to_compile_with_g(self):
        self.call("strip", "--strip-debug", PROGRAMS / "plain_gtest", "-o", "no_lines")
        for program, is_told in (PROGRAMS / "plain_gtest", False), ("./no_lines", True):
            printed = self.call(PLAIT, "run", program, status=1)
            self.assertEqual(("Compile with -g" in printed, "bugs.hpp:" not in printed), (is_told, is_told), printed)

    def test_one_seed_gives_one_result(self):
        first, second = (self.find_deadlock("--strategy=random", "--seed=9") for _ in range(2))
        self.assertEqual((first["executions"], first["failure"]), (second["executions"], second["failure"]))

    def test_only_a_finished_search_says_verified(self):
        for options, verdict in [(["--strategy=dfs"], "verified"), (["--strategy=dfs", "--executions=1"], "passed"),
                                 (["--strategy=random", "--executions=500"], "passed")]:
            self.assertEqual(self.result(PLAIT, "run", *options, SCENARIOS, "ordered")["verdict"], verdict)

    def test_dfs_needs_no_hooks_to_vary_who_initialises_and_how_often_a_loop_retries(self):
        for name in "static", "retry":
            found = self.result(PLAIT, "run", "--strategy=dfs", SCENARIOS, name, status=1)
            self.assertEqual(found["failure"]["kind"], "assertion")

    def test_a_saved_report_serves_as_the_token(self):
        found = self.find_deadlock()
        (self.folder / "log.txt").write_text(found["printed"], encoding="utf-16", newline="\r\n")
        self.assertEqual(self.find_deadlock("--replay", "log.txt")["failure"]["events"],
                         found["failure"]["events"])

    def test_a_report_in_a_folder_is_no_hidden_file(self):
        (self.folder / "program").symlink_to(SCENARIOS)
        self.call(PLAIT, "run", "--json", "out/", "--executions", 1, "--", "./program", "alone")
        self.assertEqual([path.name for path in (self.folder / "out").iterdir()], ["program_alone.json"])

    def test_a_token_that_no_longer_fits_is_an_error(self):
        token = self.find_deadlock()["failure"]["replay"]
        for other in ("alone", "memory"):
            refused = self.result(PLAIT, "run", "--replay", token, "--", SCENARIOS, other, status=2)
            self.assertIn("does not fit", refused["error"])

    def test_bad_options_and_tokens_get_a_message_and_status_2(self):
        for options, text in [
            (["--sede", "1"], "no option --sede"),
            (["--strategy", "psychic"], "one of auto"),
            (["--executions", "0"], "1 or more"),
            (["--seed", "1x"], "whole number"),
            (["--time", "soon"], "duration"),
            (["--depth", "3"], "strategy pct"),
            (["--break-at", "3"], "needs the option replay"),
            (["--html", "no/such/folder.html"], "Cannot write"),
            (["--replay", "nonsense"], "neither a token"),
            (["--replay", "plait1-00a"], "damaged"),
            (["--replay", "plait1-00a..."], "damaged"),
            (["--replay", "plait9-00a"], "format 9"),
        ]:
            with self.subTest(text):
                printed = self.call(PLAIT, "run", "--json=out.json", *options, "--", SCENARIOS, "alone", status=2)
                self.assertIn(text, printed)
                self.assertEqual(json.loads((self.folder / "out.json").read_text())["verdict"], "error")
                (self.folder / "out.json").unlink()

    def test_programs_that_cannot_be_tested_get_a_message_and_status_2(self):
        script = self.folder / "wrapper.sh"
        script.write_text("#!/bin/sh\n")
        script.chmod(0o755)
        (self.folder / "text").touch()
        self.call("cc", "-static", HERE / "programs/counter.c", "-o", "static")
        self.call("cc", "-shared", "-fPIC", "-Wl,-soname,libplait.so.0", HERE / "programs/plugin.c",
                  "-o", "libolder.so")
        self.call("cc", HERE / "programs/counter.c", "-Wl,--no-as-needed", "libolder.so", "-o", "older")
        for program, text in [([], "Name the program"), (["./missing"], "No such file"),
                              (["wrapper.sh"], "Did you mean ./wrapper.sh"),
                              (["./wrapper.sh"], "not a compiled program"),
                              (["./text"], "Permission denied"), (["/"], "not a program"),
                              (["./static"], "linked statically"), (["./older"], "another version of Plait")]:
            with self.subTest(text):
                self.assertIn(text, self.call(PLAIT, "run", "--", *program, status=2))

    def test_the_fast_reset_and_fork_give_the_same_search(self):
        lines = self.folder / "input.txt"
        lines.write_text("first\nsecond\n")
        for scenario in ("memory", "descriptors", "mappings", "library", "input"):
            with self.subTest(scenario):
                def search(seed: int, reset: str) -> dict:
                    return self.result(PLAIT, "run", "--strategy=random", "--shrink=no", f"--seed={seed}", "--reset",
                                       reset, SCENARIOS, scenario, PROGRAMS / "libplugin.so", stdin=lines, status=1)

                # A failure in the first few executions would say little about the reset.
                seed = next(seed for seed in range(1, 20) if search(seed, "auto")["executions"] > 5)
                fast, fork = search(seed, "auto"), search(seed, "fork")
                self.assertEqual(fast["failure"]["kind"], "exit")
                for field in ("executions", "steps", "failure"):
                    self.assertEqual(fast[field], fork[field])

    def test_every_execution_reads_the_same_piped_input(self):
        # The writer is done before Plait starts, since a pipe that stays silent counts as no input.
        self.call("bash", "-c", 'exec 3< <(echo first); wait $!; "$@" <&3 | grep "status 3"', "-",
                  PLAIT, "run", SCENARIOS, "input")
