"""Every snippet of the manual does what its page says. A new one needs a test here, or a place in context/."""
import json
import os
import pty
import re
import subprocess
from dataclasses import replace

from harness import BUILD, ENVIRONMENT, PLAIT
from manual import CHECKOUT, SNIPPETS, find
from reader import TOKEN, Reader, claimed, fragments, quotes, runs, snippets_in_context
from stage import CLIENT, Server, serve

NOT_RUN = {
    "README.md: tools/demo": "installs packages, and runs these tests",
    "install.md: cpack": "builds Plait again; EndToEnd.Packages makes and uses both packages",
    "examples.md: examples/inventory/run": "installs packages and builds; it is a test of its own, Inventory.*",
    "performance.md: tools/benchmark/run": "installs packages and builds; Benchmark.Runs.* runs its programs",
}
BENCHMARKS = [snippet for snippet in SNIPPETS
              if all(command.startswith("build/benchmark/") for command in snippet.commands)]
COUNTER_TEST = "tutorial.md: PLAIT_TEST(Counter"
LOCKS = "tutorial.md: int main"


class Completeness(Reader):
    def test_every_snippet_is_run_or_has_a_reason_not_to_be(self):
        known = {*map(find, claimed | snippets_in_context() | set(NOT_RUN)), *BENCHMARKS}
        self.assertEqual([str(snippet) for snippet in SNIPPETS if snippet not in known], [])


class Tutorial(Reader):
    @runs(COUNTER_TEST, "tutorial.md: -lgtest", "tutorial.md: Assertion failed", "tutorial.md: --plait_html",
          "tutorial.md: ++count", "tutorial.md: Verified", "debugging.md: gdb --args")
    def test_the_counter_fails_replays_and_is_fixed(self, source, build, report, replay, fix, proof, session):
        self.save("counter_test.cpp", source.text)
        compile_it, run_it = build.commands
        self.type(compile_it)
        printed = self.type(run_it, status=1)
        self.assert_shows(printed, report)

        token = {TOKEN: self.token_in(printed)}
        self.assertIn("Replayed", self.type(replay.text, token, status=1))
        self.assertIn("counter_test.cpp", (self.folder / "failure.html").read_text())

        start, *typed = session.commands
        self.save("typed", "\n".join(typed).replace("(gdb) ", "").replace("/usr/local", str(BUILD)))
        stopped = self.type(start.removeprefix("$ "), token | {"gdb": "gdb -batch -nx -x typed"})
        self.assertRegex(stopped, r"(?s)SIGTRAP.*T0.*counter_test.cpp:11")

        old, new = (line[1:] for line in fix.commands)
        self.save("counter_test.cpp", source.text.replace(old, new))
        self.type(compile_it)
        self.assert_shows(self.type(run_it), proof)

    @runs(LOCKS, "tutorial.md: -- ./locks", "reports.md: plait: Deadlock")
    def test_the_locks_deadlock_without_hooks(self, source, commands, report):
        self.save("locks.cpp", source.text)
        compile_it, run_it = commands.commands
        self.type(compile_it)
        self.assert_shows(self.type(run_it, status=1), report)


class Tests(Reader):
    def assert_outcomes(self, outcomes, **variables):
        """Each outcome is a verdict, or the kind of a failure."""
        for test, expected in outcomes.items():
            with self.subTest(test):
                status = 0 if expected in ("passed", "verified") else 1
                found = self.result(fragments(), f"--gtest_filter={test}", status=status, **variables)
                self.assertEqual(found["failure"]["kind"] if status else found["verdict"], expected)

    def test_those_of_the_readme_and_the_guide(self):
        self.assert_outcomes({"Buffer.NeverDeadlocks": "deadlock", "Buffer.CannotDeadlockWithTwoOfEach": "verified",
                              "Bank.NeverLosesMoney": "assertion"})
        printed = self.call(fragments(), "--gtest_filter=Bank.*", status=1)
        self.assertRegex(printed, r"(?s)the total is 10.*Ann's savings")

    @runs("linearizability.md: The model does the same")
    def test_those_of_linearizability(self, table):
        self.assert_outcomes({"Counter.IsLinearizable": "not-linearizable"})
        self.assertIn("PASSED  ] 3 tests", self.call(fragments(), "--gtest_filter=*Mutex.*:Gate.*",
                                                     PLAIT_EXECUTIONS=500))
        found = self.result(fragments(), "--gtest_filter=ConcurrentQueue.*", status=1)
        self.assertEqual(found["failure"]["kind"], "not-linearizable")
        # Which calls the search comes upon depends on the compiler.
        self.assert_shows(found["failure"]["message"], replace(table, text=table.commands[0]), numbers=False)

    def test_a_pinned_token_fails_in_one_execution(self):
        test = fragments(), "--gtest_filter=Counter.CountsEveryIncrement"
        found = self.result(*test, status=1)
        self.assertGreater(found["executions"], 1)
        self.assertEqual(self.result(*test, status=1, PINNED=found["failure"]["replay"])["executions"], 1)

    @runs("debugging.md: s left")
    def test_a_terminal_shows_progress(self, line):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        subprocess.run([BUILD / "examples/bounded_buffer/buffer_test", "--gtest_filter=NotifyAllBuffer.NeverDeadlocks",
                        "--plait_time=2s"], stdout=subprocess.DEVNULL, stderr=terminal, env=ENVIRONMENT, check=True)
        os.close(terminal)
        self.assert_shows(re.sub(r"\r\x1b\[K", "\n", os.read(screen, 10000).decode()), line, numbers=False)


class Programs(Reader):
    @runs("README.md: -- ./program", "guide.md: plait run", "guide.md: int main", "debugging.md: PLAIT_REPLAY")
    def test_they_are_explored_and_replayed(self, readme, guide, own_main, replays):
        self.link("build/bin", PLAIT.parent)
        self.save("program.cpp", find(LOCKS).text)
        compile_it, run_it = readme.commands
        replay_test, replay_program, replay_main = replays.commands
        self.type(compile_it)
        self.assertIn("plait: Deadlock", self.type(run_it, status=1))
        token = self.token_in(self.type(guide.text, status=1))
        self.assertIn("Deadlock", (self.folder / "failure.html").read_text())
        self.assertIn("Replayed", self.type(replay_program, {TOKEN: token}, status=1))

        self.link("counter_test", fragments())
        token = self.token_in(self.type("./counter_test --gtest_filter=Counter.CountsEveryIncrement", status=1))
        self.assertIn("Replayed", self.type(replay_test, {TOKEN: token}, status=1))

        self.save("program.cpp", own_main.text)
        self.type(compile_it, {"-O1": "-O0"})
        self.assertEqual(self.type("./program").split(), own_main.text.split("// ")[1].splitlines()[0].split())
        # That main has no failure to replay, but it does read the token.
        self.type(replay_main, {TOKEN: token}, status=1, PLAIT_JSON="result.json")
        self.assertIn("does not fit", json.loads((self.folder / "result.json").read_text())["error"])


class Builds(Reader):
    def configure(self, text, *definitions):
        self.save("CMakeLists.txt", f"cmake_minimum_required(VERSION 4.4)\nproject(reader CXX)\n{text}")
        self.call("cmake", "-S", ".", "-B", "build", "-G", "Ninja", *definitions)

    @runs("install.md: find_package", "guide.md: plait_instrument", "install.md: pkg-config")
    def test_an_installed_plait_serves_cmake_and_pkg_config(self, finding, project, command):
        prefix = self.folder / "prefix"
        self.call("cmake", "--install", BUILD, "--prefix", prefix)
        self.save("counter.cpp", "int count;\nvoid increment() { ++count; }\n")
        self.save("counter_test.cpp", "#include <plait/gtest.hpp>\n#include <thread>\nvoid increment();\n"
                  "PLAIT_TEST(Counter, Races) { std::thread other(increment); increment(); other.join(); }\n")
        self.configure(finding.text + project.text, f"-DCMAKE_PREFIX_PATH={prefix}")
        self.call("cmake", "--build", "build")
        self.assertEqual(self.result("build/counter_test", status=1)["failure"]["kind"], "data-race")

        self.save("program.cpp", find(LOCKS).text)
        [description] = prefix.glob("**/plait.pc")
        self.type(command.text, PKG_CONFIG_PATH=description.parent)
        self.assertTrue(self.result(prefix / "bin/plait", "run", "./program", status=1)["hooks"])

    @runs("install.md: FetchContent")
    def test_fetch_content_gives_the_targets(self, project):
        """EndToEnd.FromSource clones and builds as well."""
        self.save("main.cpp", "")
        self.configure(project.text + "add_executable(main main.cpp)\ntarget_link_libraries(main plait::plait)\n",
                       f"-DFETCHCONTENT_SOURCE_DIR_PLAIT={CHECKOUT}")


class Examples(Reader):
    def setUp(self):
        super().setUp()
        self.link_examples()

    def failures_of(self, command, status=1, **variables):
        printed = self.type(command, status=status, **variables)
        self.assertNotIn("Could not test", printed)
        return set(re.findall(r"^\[  FAILED  \] (\w+\.\w+)$", printed, re.MULTILINE))

    def assert_named_tests_fail(self, command):
        named = set(re.findall(r"\w+\.\w+", command.partition("#")[2]))
        self.assertEqual(self.failures_of(command, PLAIT_EXECUTIONS=300), named)

    @runs("examples.md: buffer_test", "examples.md: pool_test", "examples.md: handoff_test", "examples.md: queue_test")
    def test_only_the_test_that_the_comment_names_fails(self, *snippets):
        for snippet in snippets:
            with self.subTest(str(snippet)):
                self.assert_named_tests_fail(snippet.text)

    @runs("README.md: plait: Deadlock")
    def test_the_buffer_gives_the_readmes_report(self, report):
        printed = self.type("build/examples/bounded_buffer/buffer_test --gtest_filter=Buffer.NeverDeadlocks", status=1)
        # Which schedule the search comes upon depends on the compiler.
        cause, threads, _, ending = report.text.split("\n\n")
        for part in cause.splitlines()[0], threads, ending:
            self.assert_shows(printed, replace(report, text=part))

    @runs("examples.md: capacity 2")
    def test_the_sweep_gives_its_table(self, table):
        # On a busy machine, lines of progress would land inside the table.
        self.assert_shows(self.type("build/examples/bounded_buffer/buffer_sweep 5 2 2>progress"), table)

    @runs("examples.md: lock_free_test", "examples.md: primitives_test")
    def test_the_planted_bugs_are_found(self, lock_free, primitives):
        buggy, fixed = primitives.commands
        self.assertEqual(len(self.failures_of(lock_free.text)), 4)
        self.assertEqual(len(self.failures_of(buggy)), 10)
        self.assertEqual(self.failures_of(fixed, status=0, PLAIT_EXECUTIONS=300), set())

    @runs("examples.md: cd build/examples/marked_shop", "traffic-marks.md: The replay differs",
          "traffic-marks.md: Code changed")
    def test_the_marked_shop_shows_its_bugs(self, commands, replayed, compared):
        enter, record, diff, test = commands.commands
        self.folder /= enter.removeprefix("cd ")
        self.type(record)
        printed = self.type(diff, status=1)
        self.assertIn("Code changed: discount", printed)
        self.assert_shows(printed, compared)
        self.assert_shows(self.type("plait traffic replay --rules shop.rules orders.jsonl -- ./shop_new", status=1),
                          replayed)
        self.assert_named_tests_fail(test)

    @runs("traffic-marks.md: traffic record", "traffic-marks.md: traffic classes")
    def test_the_commands_of_marks_work_on_the_shop(self, recording, comparing):
        self.folder /= "build/examples/marked_shop"
        record, replay = recording.commands
        classes, diff = comparing.commands
        self.assertIn("Filled 10 of 10", self.type(record))
        (self.folder / "ledger.txt").unlink()
        self.assertIn("10 entries", self.type(replay))
        self.assertFalse((self.folder / "ledger.txt").exists())
        self.assertIn("shop://order", self.type(classes))
        self.assertIn("Code changed: discount", self.type(diff, status=1))
        found = self.result(fragments(), "--gtest_filter=Shop.ServesTwoAtOnce", status=1)
        self.assertIn("[injected fault]", found["printed"])

    def test_the_benchmarks_commands_select_rows(self):
        """Benchmark.Runs.* runs rows, briefly."""
        self.link("build/benchmark", BUILD / "benchmark")
        for command in (command for snippet in BENCHMARKS for command in snippet.commands):
            with self.subTest(command):
                rows = self.type(command.partition(" #")[0] + " --benchmark_list_tests")
                self.assertRegex(rows, r"\A(\S+\n)+\Z")

    @runs("support.md: ctest")
    def test_the_conformance_cases_are_selected(self, command):
        self.save("build/CTestTestfile.cmake", f'subdirs("{BUILD}/tests/conformance")\n')
        self.assertRegex(self.type(command.text, {"ctest": "ctest --show-only"}), r"Total Tests: [1-9]")


class Campaigns(Reader):
    NIGHT = {"--time 8h": "--executions 300 --jobs 1"}

    def setUp(self):
        super().setUp()
        self.link("build/queue_test", BUILD / "examples/concurrent_queue/queue_test")

    def assert_reports_a_failure(self):
        self.assertIn("<failure", (self.folder / "junit.xml").read_text())
        self.assertIn("EndMarkerComesLast", (self.folder / "summary.html").read_text())

    @runs("campaigns.md: --plait_corpus", "campaigns.md: failure-ID")
    def test_a_corpus_is_laid_out_as_shown_and_replays(self, commands, layout):
        fuzz, ordinary = commands.commands
        self.type(fuzz, self.NIGHT, status=1)
        self.assert_reports_a_failure()
        [failing] = (self.folder / "corpus").glob("ConcurrentQueue_EndMarkerComesLast-*")
        self.assertEqual({re.sub(r"-.*\.", "-ID.", file.name) for file in failing.glob("*.entry")},
                         set(re.findall(r"\w+-ID\.entry", layout.text)))
        self.assertIn("after 1 execution,", self.type(ordinary, status=1, PLAIT_EXECUTIONS=300))

    @runs("campaigns.md: plait merge")
    def test_shards_merge(self, commands):
        fuzz, merge = commands.commands
        self.type(fuzz, self.NIGHT, status=1)
        self.type(merge, status=1)
        self.assert_reports_a_failure()


class Traffic(Reader):
    def setUp(self):
        super().setUp()
        self.port = serve(self, Server()).server_address[1]
        self.link("shop", CLIENT)

    def shop(self, *words):
        return {"./shop": f"./shop {self.port} " + " ".join(f"'{word}'" for word in words)}

    @runs("traffic.md: traffic record", "traffic.md: nearest recorded", "traffic.md: went beyond")
    def test_a_client_is_recorded_replayed_and_explored(self, commands, difference, beyond):
        record, replay, explore = commands.commands
        red = self.shop("requests", "SET colour red")
        self.type(record, red)
        self.assertIn("The replay matches", self.type(replay, red))
        self.assertIn("plait: Passed", self.type(explore, red, PLAIT_EXECUTIONS=20))
        self.assertIn("plait: Verified", self.call(fragments(), "--gtest_filter=Inventory.*", PORT=self.port))
        self.assert_shows(self.type(replay, self.shop("requests", "SET colour blue"), status=1), difference,
                          numbers=False)

        two = "two_requests", "shared", "SET a 1", "GET a"
        self.type(record, self.shop(*two, "in-turn"))
        self.assert_shows(self.type(explore, self.shop(*two, "at-once"), PLAIT_EXECUTIONS=300), beyond, numbers=False)

    @runs("traffic.md: redact-bytes", "recordings.md: redact-bytes")
    def test_the_rules_keep_a_secret_out_of_the_recording(self, *rules):
        for snippet in rules:
            self.save("rules", snippet.text)
            self.type("plait traffic record --rules rules --out shop.jsonl -- ./shop",
                      self.shop("requests", "SET header Authorization: Bearer sesame"))
            recorded = (self.folder / "shop.jsonl").read_text()
            self.assertIn("Authorization", recorded)
            self.assertNotIn("sesame", recorded)


class Marks(Reader):
    def marks_in(self, text):
        return [record for record in map(json.loads, text.splitlines()) if record["type"] in ("entry", "call")]

    def record(self, *scene):
        self.call(PLAIT, "traffic", "record", "--out", "run.jsonl", "--", quotes(), *scene)
        return self.marks_in((self.folder / "run.jsonl").read_text())

    def assert_replays(self, file, *scene):
        printed = self.call(PLAIT, "traffic", "replay", file, "--", quotes(), *scene)
        self.assertIn("1 entry", printed)
        self.assertNotIn("The database is asked", printed)

    @runs("recordings.md: plait-traffic")
    def test_a_quote_is_recorded_as_the_format_shows_and_played_back(self, sample):
        self.assertEqual([mark | {"entry": 815} for mark in self.record()], self.marks_in(sample.text))
        self.save("sample.jsonl", sample.text)
        self.assert_replays("sample.jsonl")

    def test_a_carried_task_belongs_to_its_request(self):
        call, entry = sorted(self.record("pool"), key=lambda mark: mark["type"])
        self.assertEqual((call["entry"], call["arguments"]), (entry["entry"], ["nut"]))

    def test_the_hooks_redact_and_normalise(self):
        [entry] = self.record("log-in")
        self.assertEqual(entry["arguments"], [{"request": "req-1", "password": "<redacted>"}])
        self.assert_replays("run.jsonl", "log-in")

    def test_a_program_records_a_share_of_its_own_entries(self):
        self.save("shop.rules", "")
        self.call(quotes(), "production")
        entries = len(self.marks_in((self.folder / "traffic.jsonl").read_text())) // 2
        self.assertIn(entries, range(1, 300))

    def test_a_hook_makes_a_call_fail_as_its_client_does(self):
        header, call, _, end = find("recordings.md: plait-traffic").commands
        self.save("prices.jsonl", "\n".join([header, call.replace("815", "0"), end, ""]))
        self.assertIn("120 failure timeout", self.call(fragments(), "--gtest_filter=Faults.*"))
