"""Marks, as users see them through the plait command."""
import json
import shutil
import signal

from harness import BUILD, PLAIT, EndToEnd

PROGRAMS = BUILD / "tests/traffic_marks"
SERVICE = PROGRAMS / "marks_service"
SHOP = BUILD / "examples/marked_shop"


class Marks(EndToEnd):
    def record(self, *command, options=(), **keywords):
        printed = self.call(PLAIT, "traffic", "record", "--out", "run.jsonl", *options, "--", *command, **keywords)
        (self.folder / "real.txt").unlink(missing_ok=True)
        return printed

    def replay(self, *command, file="run.jsonl", options=(), **keywords):
        printed = self.call(PLAIT, "traffic", "replay", file, *options, "--", *command, **keywords)
        self.assertFalse((self.folder / "real.txt").exists(), "a real call was made")
        return printed

    def marks(self, file="run.jsonl"):
        records = map(json.loads, (self.folder / file).read_text().splitlines())
        return [record for record in records if record["type"] in ("entry", "call")]

    def rules(self, text):
        (self.folder / "test.rules").write_text(text)
        return ["--rules", "test.rules"]

    def document(self, subcommand, *words, **keywords):
        printed = self.call(PLAIT, "traffic", subcommand, "--json", "out.json", *words, **keywords)
        return json.loads((self.folder / "out.json").read_text()) | {"printed": printed}


class Replay(Marks):
    def test_a_program_with_marks_needs_no_library(self):
        self.assertNotIn("libplait", self.call("ldd", PROGRAMS / "marks_types"))
        self.call(PROGRAMS / "marks_types")

    def test_every_type_comes_back_in_either_standard_library(self):
        builds = [PROGRAMS / "marks_types", PROGRAMS / "marks_types_libcxx"]
        for recorded in builds:
            self.record(recorded)
            for replayed in builds:
                self.replay(replayed)

    def test_equal_calls_get_their_own_results_and_none_is_made(self):
        self.record(SERVICE, "lookups")
        self.assertEqual([mark["result"] for mark in self.marks() if mark["type"] == "entry"], [[2, 3], [4, 5], [6, 7]])
        self.assertIn("3 entries", self.replay(SERVICE, "lookups"))

    def test_each_kind_of_difference_is_reported(self):
        self.record(SERVICE, "lookups")
        for variant, expected in {"swallow": 'arguments[1]: recorded "row", now "rows"',
                                  "again": 'db://get(0, "row") is made more often than recorded',
                                  "skip": "the call db://get is not made",
                                  "result": "result[1]: recorded 3, now 10",
                                  "throw": 'throws std::logic_error: "new"',
                                  "retype": "now      (int64,string)->int32",
                                  "start": 'uri: recorded "config://read", now "config://write"',
                                  "other": "arguments[0]: recorded 2, now 5",
                                  "fewer": "1 entry of app://lookup: it is not replayed",
                                  "crash": "was killed by SIGABRT before this entry had ended"}.items():
            with self.subTest(variant):
                self.assertIn(expected, self.replay(SERVICE, "lookups", variant, status=1))

    def test_a_program_that_reaches_no_mark_does_not_pass(self):
        self.record(SERVICE, "lookups")
        self.assertIn("3 entries of app://lookup: it is not replayed", self.replay("true", status=1))

    def test_a_player_sends_in_the_recorded_requests(self):
        self.record(SERVICE, "lookups")
        self.assertIn("3 played, 0 differ", self.replay(SERVICE, "played"))
        self.assertIn("4 played, 0 differ", self.replay(SERVICE, "played", "together"))
        self.assertIn("3 played, 3 differ", self.replay(SERVICE, "played", "throw", status=1))
        self.assertIn("its handler takes (string)", self.replay(SERVICE, "played", "misfit", status=1))
        self.assertIn("needs a recording", self.call(SERVICE, "played", status=2))

    def test_the_context_follows_threads_and_carried_tasks(self):
        self.record(SERVICE, "threads")
        marks = self.marks()
        self.assertEqual([mark["uri"] for mark in marks],
                         ["db://grandchild", "db://outer", "db://nested", "app://fan", "db://carried"])
        self.assertEqual(len({mark["entry"] for mark in marks}), 1)
        self.replay(SERVICE, "threads")
        self.assertIn("db://carried is not made", self.replay(SERVICE, "threads", "forget", status=1))

    def test_an_entry_that_exits_or_forks_is_recorded_once_and_replays(self):
        for scenario, count in (("lookups", "exit"), 6), (("forks",), 3):
            self.record(SERVICE, *scenario)
            self.assertEqual(len(self.marks()), count)
        self.record(SERVICE, "lookups", "exit")
        self.replay(SERVICE, "lookups", "exit")

    def test_an_exception_that_cannot_be_thrown_again_says_what_to_add(self):
        self.record(SERVICE, "undeclared")
        self.assertIn("declare it with PLAIT_EXCEPTION", self.replay(SERVICE, "undeclared", status=1))

    def test_a_secret_leaves_the_whole_request_and_still_matches(self):
        for variant, options in ("hook", []), ("", self.rules("redact app://login **.password")):
            self.record(SERVICE, "secrets", variant, options=options)
            self.assertNotIn("hunter2", (self.folder / "run.jsonl").read_text())
            self.replay(SERVICE, "secrets", variant, options=options)
            self.replay(SERVICE, "secrets")

    def test_the_secret_of_an_inner_entry_leaves_the_request_too(self):
        for variant, options in ("hook", []), ("", self.rules("redact app://login **.password")):
            self.record(SERVICE, "inner_secrets", variant, options=options)
            self.assertEqual([mark["uri"] for mark in self.marks()], ["db://check", "db://check", "app://front"])
            self.assertNotIn("hunter2", (self.folder / "run.jsonl").read_text())
            self.replay(SERVICE, "inner_secrets", variant, options=options)

    def test_what_follows_a_secret_is_compared(self):
        rules = self.rules("redact-bytes * key='([^']*)")
        self.record(SERVICE, "writes", options=rules)
        self.replay(SERVICE, "writes", options=rules)
        self.assertIn("role='admin'", self.replay(SERVICE, "writes", "widen", options=rules, status=1))

    def test_calls_keep_their_order_unless_a_rule_frees_them(self):
        self.record(SERVICE, "writes")
        self.assertIn("db://commit now comes before db://run", self.replay(SERVICE, "writes", "swap", status=1))
        self.replay(SERVICE, "writes", "swap", options=self.rules("independent db://run ."))

    def test_calls_that_differ_only_in_a_secret_raise_no_alarm_in_a_search(self):
        self.record(SERVICE, "users", options=self.rules("redact * arguments[0]"))
        found = self.result(PLAIT, "run", "--traffic=run.jsonl", "--executions=200", "--", SERVICE, "users")
        self.assertIn("another's result", found["beyond_example"])

    def test_calls_with_one_secret_hide_no_failure(self):
        self.record(SERVICE, "one_user", options=self.rules("redact * arguments[0]"))
        found = self.result(PLAIT, "run", "--traffic=run.jsonl", "--", SERVICE, "one_user", "ordered", status=1)
        self.assertEqual(found["failure"]["kind"], "assertion")

    def test_each_of_many_secrets_leaves_the_request_and_so_does_one_from_a_uri(self):
        self.record(SERVICE, "many_secrets", options=self.rules("redact * **.password\nredact-bytes * key=(.*)"))
        self.assertEqual(self.marks()[1]["arguments"], ["<redacted> opens <redacted><redacted>, hunted"])

    def test_a_hashed_container_comes_back_in_the_order_that_it_had(self):
        for options in [], self.rules("redact * **.password"):
            self.record(SERVICE, "hashed", options=options)
            self.replay(SERVICE, "hashed")
            self.replay(SERVICE, "hashed", "played")

    def test_an_order_that_does_not_fit_its_container_is_passed_over(self):
        self.record(SERVICE, "hashed")
        recorded = (self.folder / "run.jsonl").read_text()
        for old, new in [('"ranks":[', '"ranks":[0,'), ('"ranks":[', '"ranks":[9999'), ('"buckets":', '"buckets":-'),
                         ('"order":', '"order":7,"other":')]:
            (self.folder / "run.jsonl").write_text(recorded.replace(old, new))
            self.assertIn("result: recorded", self.replay(SERVICE, "hashed", "played", status=1))

    def test_diff_fails_for_a_build_that_goes_wrong_after_its_last_entry(self):
        self.record(SERVICE, "lookups")
        for name, ending in ("crashes_at_exit", "was killed by SIGABRT"), ("fails_at_exit", "exited with status 3"):
            (self.folder / name).symlink_to(SERVICE)
            printed = self.call(PLAIT, "traffic", "diff", "run.jsonl", SERVICE, f"./{name}", "--", "lookups", status=1)
            self.assertIn(f"The new build {ending}", printed)

    def test_changing_values_need_rules_or_a_normaliser(self):
        self.record(SERVICE, "changing")
        self.assertIn("arguments[0].time: recorded 1, now 2", self.replay(SERVICE, "changing", status=1))
        self.replay(SERVICE, "changing", "normalise")
        rules = "\ufeffignore * **.time\r\n\r\nignore-bytes db://* id-\\d+\r\n"
        self.assertIn("result[0]", self.replay(SERVICE, "changing", options=self.rules(rules), status=1))
        self.replay(SERVICE, "changing", options=self.rules(rules + "ignore app://stamp result"))

    def test_a_malformed_mark_names_its_line(self):
        self.record(SERVICE, "lookups")
        lines = (self.folder / "run.jsonl").read_text().replace('"uri":"app', '"url":"app').splitlines()
        (self.folder / "run.jsonl").write_text("\n".join(lines))
        number = next(number for number, line in enumerate(lines, 1) if '"url"' in line)
        printed = self.replay(SERVICE, "lookups", status=2)
        self.assertIn(f'run.jsonl:{number}: this "entry" record has no "uri"', printed)


class Production(Marks):
    def entries(self):
        return [mark for mark in self.marks("own.jsonl") if mark["type"] == "entry"]

    def test_a_program_records_itself_privately_and_adds_to_earlier_runs(self):
        self.call(SERVICE, "production")
        (self.folder / "real.txt").unlink()
        self.assertNotIn("cut off", self.replay(SERVICE, "production", file="own.jsonl"))
        self.call(SERVICE, "production")
        self.assertEqual(len(self.entries()), 8)
        self.assertEqual((self.folder / "own.jsonl").stat().st_mode & 0o777, 0o600)

    def test_an_entry_is_sampled_with_all_its_calls_or_none(self):
        self.call(SERVICE, "production", "sample")
        lookups = [entry["entry"] for entry in self.entries() if entry["uri"] == "app://lookup"]
        self.assertTrue(40 < len(lookups) < 160, len(lookups))
        self.assertEqual([mark["entry"] for mark in self.marks("own.jsonl") if mark["type"] == "call"],
                         sorted(lookups * 2))

    def test_a_hook_samples_by_uri(self):
        self.call(SERVICE, "production", "by-uri")
        self.assertEqual([mark["uri"] for mark in self.marks("own.jsonl")], ["app://last"])

    def test_a_crash_keeps_the_entries_before_it(self):
        self.call(SERVICE, "production", "crash", status=-signal.SIGABRT)
        (self.folder / "real.txt").unlink()
        printed = self.replay(SERVICE, "played", file="own.jsonl")
        self.assertIn("1 played, 0 differ", printed)
        self.assertIn("cut off", printed)

    def test_a_file_that_cannot_grow_is_reported_once_and_the_program_goes_on(self):
        printed = self.call("sh", "-c", 'ulimit -f 8; exec "$0" production many', SERVICE)
        self.assertEqual(printed.count("Recording has stopped"), 1)
        self.assertIn("problem: cannot write own.jsonl: File too large", printed)
        self.assertEqual(len((self.folder / "real.txt").read_text().splitlines()), 800)
        self.assertGreater(len(self.entries()), 0)

    def test_nothing_is_recorded_without_the_rules(self):
        self.assertIn("problem: cannot read missing.rules", self.call(SERVICE, "production", "bad-rules"))
        self.assertFalse((self.folder / "own.jsonl").exists())


def baskets(wanted):
    """The entries of pricing_main.cpp whose kind and count are wanted."""
    return [i for i in range(200) if wanted(i % 4, 1 + i // 4 % 10)]


def functions(listed):
    return [function["function"] for function in listed]


class Classes(Marks):
    def setUp(self):
        super().setUp()
        self.record(PROGRAMS / "pricing_plain")

    def classes(self, build, *options, **keywords):
        return self.document("classes", "run.jsonl", *options, "--", PROGRAMS / f"pricing_{build}", **keywords)

    def diff(self, old, new, **keywords):
        return self.document("diff", "run.jsonl", PROGRAMS / f"pricing_{old}", PROGRAMS / f"pricing_{new}", **keywords)

    def test_classes_follow_branches_and_not_loop_counts(self):
        expected = [baskets(lambda kind, count: (kind == 1, count > 8) == (fee, rebate))
                    for fee, rebate in ((False, False), (True, False), (False, True), (True, True))]
        found = self.classes("old")["classes"]
        self.assertEqual([group["entries"] for group in found], expected)
        self.assertEqual([(group["heat"], group["representative"]["arguments"]) for group in found],
                         [(len(group), group[:1]) for group in expected])

    def test_without_instrumentation_classes_follow_calls_and_say_so(self):
        for found in self.classes("plain"), self.document("classes", "run.jsonl"):
            self.assertEqual([(group["heat"], group["through"]) for group in found["classes"]],
                             [(150, ["db://unit"]), (50, ["db://rare"])])
            self.assertIn("by sequence of marked calls", found["printed"])

    def test_failures_with_one_cause_are_one_class(self):
        [failure] = self.classes("threshold", "--out", "few.jsonl", status=1)["failures"]
        self.assertEqual(failure["entries"], baskets(lambda kind, count: 2 < count <= 8))
        self.assertEqual(functions(failure["suspects"]), ["rebate"])
        self.assertEqual(self.document("classes", "few.jsonl")["entries"], 4)

    def test_an_output_never_replaces_the_recording(self):
        printed = self.call(PLAIT, "traffic", "classes", "run.jsonl", "--out", "./run.jsonl", status=2)
        self.assertIn("would destroy", printed)

    def test_moving_inlining_and_optimising_change_nothing(self):
        for new in "old", "moved", "optimised":
            self.assertEqual(self.diff("old", new)["classes"], [], new)

    def test_a_changed_constant_is_named_though_every_entry_runs_it(self):
        for old, new in ("old", "rate"), ("plain", "plain_rate"):
            found = self.diff(old, new, status=1)
            [change] = found["classes"]
            self.assertEqual((functions(change["changed_code"]), found["changed_path"]), (["tax"], 0))
            self.assertTrue(0 < change["heat"] < 200)

    def test_a_changed_condition_is_named_with_the_entries_that_it_turns(self):
        for old, new in ("old", "threshold"), ("optimised", "optimised_threshold"):
            [change] = self.diff(old, new, status=1)["classes"]
            self.assertEqual(change["entries"], baskets(lambda kind, count: 2 < count <= 8))
            self.assertEqual(functions(change["changed_code"]), ["rebate"])
            self.assertEqual(change["changed_path"], [{"function": "rebate", "entries": 120}])

    def test_a_new_path_to_the_same_result_is_shown_and_is_no_failure(self):
        [change] = self.diff("old", "audit")["classes"]
        self.assertEqual((change["changed"], change["entries"]), ("path", baskets(lambda kind, count: count == 5)))
        self.assertEqual(functions(change["changed_path"]), ["audit", "price"])


class Example(Marks):
    def setUp(self):
        super().setUp()
        for name in "prices.txt", "shop.rules":
            shutil.copy(SHOP / name, self.folder)
        self.call(PLAIT, "traffic", "record", "--out", "orders.jsonl", "--rules", "shop.rules",
                  "--", SHOP / "shop", "100")
        (self.folder / "prices.txt").unlink()
        (self.folder / "ledger.txt").rename(self.folder / "recorded-ledger.txt")

    def test_the_shop_replays_without_its_files_or_card_numbers(self):
        self.assertNotIn("4000-", (self.folder / "orders.jsonl").read_text())
        self.replay(SHOP / "shop", file="orders.jsonl")
        self.assertFalse((self.folder / "ledger.txt").exists())

    def test_diff_names_the_discount(self):
        found = self.document("diff", "orders.jsonl", SHOP / "shop_old", SHOP / "shop_new",
                              "--rules", "shop.rules", status=1)
        [change] = found["classes"]
        self.assertEqual((change["heat"], functions(change["changed_code"])), (20, ["discount"]))
        self.assertEqual(found["changed_path"], 0)

    def test_load_and_faults_find_the_two_bugs(self):
        self.call(SHOP / "shop_test", "--gtest_filter=*AsBefore")
        for test in "*Uniquely", "*AfterAFault":
            found = self.result(SHOP / "shop_test", f"--gtest_filter={test}", status=1)
            self.assertEqual(found["failure"]["kind"], "assertion")
            self.assert_command_replays(found)
