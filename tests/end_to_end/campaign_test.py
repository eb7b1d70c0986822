"""`plait fuzz` and `plait merge`, as a user sees them."""
import contextlib
import json
import os
import random
import re
import signal
import subprocess
import time
from pathlib import Path
from typing import Any
from urllib.parse import unquote
from xml.etree import ElementTree

from harness import ENVIRONMENT, FRONT_DOOR, PLAIT, PROGRAMS, SCENARIOS, EndToEnd, place_of

Result = dict[str, Any]
# Budgets count executions, so a loaded machine finds the same.
BUDGET = ("--executions", 3000, "--seed", 1)
ENVIRONMENT_TESTS = PROGRAMS / "environment"
PINNED = (FRONT_DOOR, "--gtest_filter=Pinned.*")


def groups_of(result: Result) -> set[tuple[str, str, str]]:
    return {(group["test"], group["kind"], group["place"]) for group in result["groups"]}


def processes_with(word: str) -> list[int]:
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            if word.encode() in path.read_bytes():
                found.append(int(path.parent.name))
        except OSError:
            pass
    return found


class Fuzzing(EndToEnd):
    def fuzz(self, *program: object, options: tuple[object, ...] = BUDGET, corpus: str = "corpus", status: int = 1,
             **variables: str) -> Result:
        return self.result(PLAIT, "fuzz", "--corpus", corpus, *options, "--", *program, status=status, **variables)

    def merge(self, *sources: str, status: int = 1) -> Result:
        printed = self.call(PLAIT, "merge", "--corpus", "merged", "--json", "merged.json", *sources, status=status)
        return json.loads((self.folder / "merged.json").read_text()) | {"printed": printed}

    def entries(self, kind: str) -> list[Path]:
        return sorted(self.folder.glob(f"corpus/*/{kind}-*.entry"))


class Campaigns(Fuzzing):
    def test_a_common_failure_does_not_mask_rare_ones(self) -> None:
        found = self.fuzz(SCENARIOS, "several")
        groups = {group["kind"]: group for group in found["groups"]}
        self.assertEqual(sorted(group["kind"] for group in found["groups"]), ["assertion", "deadlock", "exit"])
        self.assertEqual(groups["deadlock"]["place"], place_of("the deadlock's line", "bugs.hpp"))
        self.assertEqual(groups["assertion"]["place"], place_of("the rare assertion", "scenarios.cpp"))
        self.assertGreater(groups["deadlock"]["count"], groups["exit"]["count"])
        for kind, group in groups.items():
            self.assertIn(group["command"], found["printed"])
            self.assertEqual(self.result("sh", "-c", group["command"], status=1)["failure"]["kind"], kind)
        self.call(PLAIT, "run", "--replay", groups["exit"]["entry"], "--", SCENARIOS, "several", status=1)

        [test] = found["tests"]
        self.assertEqual(test["executions"], 3000)
        self.assertEqual((test["curve"][0][1], test["curve"][-1][1]), (0, test["coverage"]))
        self.assertGreater(len(test["paths"]), 3)
        verdicts = set()
        for path in test["paths"][:8]:
            verdicts.add(subprocess.run([PLAIT, "run", "--replay", path["replay"], "--", SCENARIOS, "several"],
                                        stdin=subprocess.DEVNULL, capture_output=True, env=ENVIRONMENT).returncode)
        self.assertEqual(verdicts, {0, 1})

    def test_covers_the_plait_tests_of_a_binary_and_no_others(self) -> None:
        chosen = "Failing.Deadlock:Failing.BadOption:Failing/*:Fixture.*:Skipping.Always"
        found = self.fuzz(FRONT_DOOR, f"--gtest_filter={chosen}", options=("--executions", 500))
        tests = {test["test"]: test for test in found["tests"]}
        self.assertEqual({group[:2] for group in groups_of(found)},
                         {("Failing.Deadlock", "deadlock"), ("Failing/FailingFixture.LosesIfCareless/1", "assertion")})
        self.assertEqual(tests["Fixture.NeedsNoOptions"]["verdict"], "verified")
        self.assertTrue(tests["Failing.BadOption"]["error"].startswith("The option strategy needs"))
        self.assertNotIn("Fixture.ServesOrdinaryTestsToo", found["printed"])
        self.assertIn("Skipping.Always skips itself", found["printed"])
        self.assertRegex(found["printed"], r"from seed \d+")

    def test_each_search_of_a_program_is_a_test(self) -> None:
        found = self.fuzz(PROGRAMS / "own_main")
        self.assertEqual([(test["test"], test["verdict"]) for test in found["tests"]],
                         [("own_main #1", "verified"), ("own_main #2", "failed")])

    def test_to_test_nothing_is_an_error(self) -> None:
        for chosen in "Nothing.*", "Plain.Ordinary*", "Skipping.Always", "Failing.BadOption":
            self.assertEqual(self.fuzz(FRONT_DOOR, f"--gtest_filter={chosen}", status=2)["verdict"], "error")
        for options in ("--shard", "0/2"), ("--shard", "3/2"), ("--shard", "2"), ("--junit", "missing/junit.xml"):
            self.assertIn(options[1], self.call(PLAIT, "fuzz", "--corpus", "c", *options, "--", SCENARIOS, status=2))
        self.assertIn("--corpus", self.call(PLAIT, "fuzz", "--", SCENARIOS, "ordered", status=2))
        (self.folder / "empty").mkdir()
        self.merge("empty", status=2)
        self.merge("missing", status=2)
        self.assertEqual(self.fuzz(SCENARIOS, "ordered", status=0)["verdict"], "passed")

    def test_an_execution_that_outlasts_a_slice_gets_a_longer_one(self) -> None:
        found = self.fuzz(SCENARIOS, "late", options=("--executions", 1), PLAIT_SHRINK="0")
        self.assertEqual([group["kind"] for group in found["groups"]], ["exit"])

    def test_resumes_and_serves_ordinary_runs(self) -> None:
        first = self.fuzz(SCENARIOS, "several")
        second = self.fuzz(SCENARIOS, "several", options=("--executions", 1))
        self.assertEqual(groups_of(second), groups_of(first))
        self.assertEqual(second["printed"].count("Still fails:"), 3)
        self.assertEqual(second["tests"][0]["all_executions"], 3001)
        self.assertGreaterEqual(second["tests"][0]["coverage"], first["tests"][0]["coverage"])
        self.fuzz(*PINNED)
        for command in (PLAIT, "run", "--", SCENARIOS, "several"), PINNED:
            again = self.result(*command, status=1, PLAIT_CORPUS="corpus")
            self.assertEqual((again["executions"], again["failure"]["strategy"]), (1, "corpus"))

    def test_names_and_skips_a_stale_failure(self) -> None:
        [group] = self.fuzz(*PINNED)["groups"]
        fixed = self.fuzz(*PINNED, status=0, EDIT="fix")
        self.assertIn(f"Skipped {group['entry']}: It is stale", fixed["printed"])
        self.assertIn("It is stale", self.merge("corpus", status=0)["printed"])
        self.assertEqual(self.fuzz(*PINNED, options=("--executions", 1))["groups"][0]["replay"], group["replay"])

    def test_every_report_has_the_bounds_and_says_that_hooks_are_missing(self) -> None:
        (self.folder / "empty.c").write_text("int main(void) { return 0; }\n")
        self.call("cc", "empty.c", "-o", "empty")
        proof = self.fuzz("./empty", options=("--strategy=dfs", "--junit=junit.xml", "--html=page.html"), status=0)
        self.assertEqual(proof["verdict"], "verified")
        merged = self.merge("corpus", status=0)
        for report in (proof["printed"], " ".join(proof["tests"][0]["caveats"]), merged["printed"],
                       (self.folder / "junit.xml").read_text(), (self.folder / "page.html").read_text()):
            self.assertIn("Bounds: threads share data only under locks", report)
            self.assertIn("plain accesses were not visible", report)

    def test_names_and_skips_damaged_entries(self) -> None:
        first = self.fuzz(SCENARIOS, "several")
        cut, edited, *others = self.entries("failure")
        later, emptied = self.entries("schedule")[:2]
        cut.write_bytes(cut.read_bytes()[:-40])
        edited.write_bytes(edited.read_bytes().replace(b"\nsteps ", b"\nsteps 1"))
        later.write_bytes(later.read_bytes().replace(b"plait-corpus 1", b"plait-corpus 2"))
        emptied.write_bytes(b"")
        for path in others + self.entries("tally"):
            path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
        second = self.fuzz(SCENARIOS, "several")
        self.assertEqual(set(re.findall(r"Skipped (\S+):", second["printed"])),
                         {str(path.relative_to(self.folder)) for path in (cut, edited, later, emptied)})
        self.assertIn("format 2", second["printed"])
        self.assertEqual(groups_of(second), groups_of(first))

    def test_merged_shards_hold_the_union(self) -> None:
        shards = [self.fuzz(FRONT_DOOR, f"--gtest_filter=Failing.Deadlock:Failing.{own}", corpus=f"shard{number}",
                            options=(*BUDGET, "--shard", f"{number}/2"))
                  for number, own in ((1, "Crash"), (2, "LostUpdate"))]
        self.assertEqual([{group["seed"] for group in shard["groups"]} for shard in shards], [{1, 3}, {2, 4}])
        for _ in range(2):
            merged = self.merge("shard1", "shard2")
            self.assertEqual(groups_of(merged), groups_of(shards[0]) | groups_of(shards[1]))
            self.assertEqual(sum(group["count"] for group in merged["groups"]),
                             sum(group["count"] for shard in shards for group in shard["groups"]))
        self.assertTrue(all((self.folder / group["timeline"]).is_file() for group in merged["groups"]))

    def test_reports_escape_the_users_text(self) -> None:
        (self.folder / "out").mkdir()
        self.fuzz(SCENARIOS, "several", "<script>\"é\x02", corpus="a #corpus",
                  options=(*BUDGET, "--junit", "junit.xml", "--html", "out/summary.html"))
        suite = ElementTree.parse(self.folder / "junit.xml").getroot()[0]
        self.assertEqual((suite.get("tests"), suite.get("failures")), ("3", "3"))
        self.assertEqual({case.get("classname") for case in suite}, {"scenarios several '<script>\"é\ufffd'"})
        self.assertIn("<b>&", "".join(suite.itertext()))
        page = (self.folder / "out/summary.html").read_text(encoding="utf-8")
        self.assertNotRegex(page, "<script|<b>&")
        self.assertIn("<polyline", page)
        links = re.findall(r'href="([^"#]*)"', page)
        self.assertEqual([(self.folder / "out" / unquote(link)).is_file() for link in links], [True] * 3)


class Environments(Fuzzing):
    def test_each_slice_tears_down_what_it_has_set_up(self):
        self.fuzz(ENVIRONMENT_TESTS, "--gtest_filter=Inside.*")
        calls = (self.folder / "calls").read_text().split()
        self.assertEqual(calls.count("down"), calls.count("up"))

    def test_each_slice_has_the_campaigns_input(self):
        (self.folder / "input").write_text("x")
        self.fuzz(ENVIRONMENT_TESTS, "--gtest_filter=Input.*", status=0, stdin=self.folder / "input")

    def test_a_failure_that_does_not_replay_alone_is_an_error(self):
        result = self.fuzz(ENVIRONMENT_TESTS, "--gtest_filter=Fleeting.*", options=(*BUDGET, "--jobs", 2), status=2)
        self.assertIn("--jobs 1", result["tests"][0]["error"])

    def test_one_that_fails_is_an_error(self):
        result = self.fuzz(ENVIRONMENT_TESTS, "--gtest_filter=*.Passes", status=2, COMPLAINS="1")
        self.assertIn("the server has gone", result["tests"][0]["error"])
        self.fuzz(ENVIRONMENT_TESTS, "--gtest_filter=*.Passes", status=2, CRASHES="1")

    def test_a_corpus_is_found_although_the_program_leaves_its_directory(self):
        self.fuzz(ENVIRONMENT_TESTS, "--gtest_filter=Inside.*")
        self.assertIn("(corpus)", self.call(ENVIRONMENT_TESTS, "--plait_corpus=corpus", status=1))

    def test_a_merge_tells_of_a_test_that_is_no_longer_run_and_of_an_empty_shard(self):
        self.fuzz(ENVIRONMENT_TESTS, "--gtest_filter=Inside.*")
        self.assertNotIn("did not run", self.merge("corpus")["printed"])
        self.fuzz(ENVIRONMENT_TESTS, "--gtest_filter=*.Passes", status=0)
        self.assertIn("did not run Inside.Fails", self.merge("corpus")["printed"])

        self.fuzz(ENVIRONMENT_TESTS, "--gtest_filter=*.Passes", corpus="clean", status=0)
        (self.folder / "empty").mkdir()
        self.assertIn("empty holds no", self.call(PLAIT, "merge", "--corpus", "all", "clean", "empty", status=2))


class Accidents(Fuzzing):
    def start(self, label: object = "") -> "subprocess.Popen[str]":
        """A campaign that goes on until it is stopped. All its processes have the test's folder as an argument."""
        campaign = subprocess.Popen(
            [PLAIT, "fuzz", "--time", "2m", "--jobs", "2", "--corpus", "corpus", "--json", f"stopped{label}.json",
             "--", SCENARIOS, "several", f"{self.folder}/{label}"], cwd=self.folder, env=ENVIRONMENT, text=True,
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        self.addCleanup(campaign.__exit__, None, None, None)
        self.addCleanup(campaign.kill)
        return campaign

    def read_until(self, campaign: "subprocess.Popen[str]", text: str, times: int = 1) -> str:
        printed = ""
        while printed.count(text) < times:
            line = campaign.stdout.readline()
            self.assertTrue(line, printed)
            printed += line
        return printed

    def stop(self, campaign: "subprocess.Popen[str]", number: int = signal.SIGTERM) -> str:
        # As `timeout` does, which signals its child and then its group.
        campaign.send_signal(number)
        time.sleep(0.002)
        campaign.send_signal(number)
        printed = campaign.stdout.read()
        self.assertEqual(campaign.wait(), -number, printed)
        return printed

    def assert_no_process_is_left(self) -> None:
        for _ in range(1000):
            if not processes_with(str(self.folder)):
                return
            time.sleep(0.01)
        self.fail(f"still running: {processes_with(str(self.folder))}")

    def test_twenty_kills_lose_no_announced_failure(self) -> None:
        announced = set()
        for number in range(20):
            campaign = self.start(number // 2)
            printed = self.read_until(campaign, "\n  ", number % 2)
            time.sleep(random.uniform(0, 0.15))
            announced.update(re.findall(r"--replay (\S+) -- ", printed + self.stop(campaign, signal.SIGKILL)))
            self.assert_no_process_is_left()
        self.assertGreaterEqual(len(announced), 10)
        self.assertNotIn("Skipped", self.merge("corpus")["printed"])
        kept = {token for path in self.folder.glob("merged/*/failure-*.entry")
                for token in re.findall(r"^token (\S+)", path.read_text(errors="replace"), re.MULTILINE)}
        self.assertLessEqual(announced, kept)

    def test_two_campaigns_share_a_folder(self) -> None:
        campaigns = [self.start(), self.start()]
        for campaign in campaigns:
            self.read_until(campaign, "--replay", 3)
        printed = "".join(self.stop(campaign) for campaign in campaigns)
        merged = self.merge("corpus")
        self.assertEqual((len(merged["groups"]), len(self.entries("tally"))), (3, 2))
        counts = re.findall(r"1 test, ([\d,]+) execution", printed)
        self.assertEqual(merged["executions"], sum(int(count.replace(",", "")) for count in counts))

    def test_goes_on_after_a_killed_worker_and_reports_when_interrupted(self) -> None:
        # A shell's background job would inherit a SIGINT that is ignored.
        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))
        campaign = self.start()
        self.read_until(campaign, "Found:")
        os.set_blocking(campaign.stdout.fileno(), False)
        printed = b""
        while b"the campaign goes on" not in printed and campaign.poll() is None:
            with contextlib.suppress(ProcessLookupError, IndexError):
                os.kill(random.choice(list(set(processes_with(str(self.folder))) - {campaign.pid})), signal.SIGKILL)
            time.sleep(0.2)
            printed += campaign.stdout.buffer.read() or b""
        os.set_blocking(campaign.stdout.fileno(), True)
        self.assertIsNone(campaign.poll(), printed)
        self.assertIn("The campaign was interrupted.", self.stop(campaign, signal.SIGINT))
        [test] = json.loads((self.folder / "stopped.json").read_text())["tests"]
        self.assertEqual((test["verdict"], test.get("error")), ("failed", None))
        self.assertGreater(test["lost_slices"], 0)
        self.assert_no_process_is_left()

    def test_keeps_a_failure_until_it_can_be_written(self) -> None:
        self.fuzz(SCENARIOS, "several", f"{self.folder}/", corpus="other")
        [name] = os.listdir(self.folder / "other")
        (self.folder / "corpus").mkdir()
        obstacle = self.folder / "corpus" / name
        obstacle.touch()
        campaign = self.start()
        self.assertNotIn("Found:", self.read_until(campaign, "Not saved yet", 3))
        obstacle.unlink()
        self.read_until(campaign, "Found:", 3)
        self.assertNotIn("incomplete", self.stop(campaign))
        self.assertEqual(len(self.merge("corpus")["groups"]), 3)
