"""plait run --traffic: schedules and faults over a recording."""
from harness import PLAIT
from stage import Stage


class Orders(Stage):
    def search(self, *words, **keywords):
        self.server.values.clear()
        self.record(*self.client("two_requests", *words[:-1], "in-turn"))
        return self.explore(*self.client("two_requests", *words), **keywords)

    def test_a_bug_that_needs_requests_for_other_keys_to_change_places_is_found(self):
        for sharing in ("shared", "own"):
            found = self.search(sharing, "SET a 1", "GET b", "in-order", status=1)
            self.assertEqual(found["failure"]["kind"], "assertion")

    def test_such_requests_can_be_verified(self):
        found = self.search("shared", "GET a", "GET b", "nothing", options=("--strategy", "dfs"))
        self.assertEqual((found["verdict"], found["beyond"]), ("verified", 0))
        self.assertIn("the outside answers as in the recording", found["bounds"])

    def test_the_same_request_gets_its_replies_in_turn_whichever_thread_sends_it(self):
        for sharing in ("shared", "own"):
            self.assertEqual(self.search(sharing, "INCR a", "INCR a", "distinct")["beyond"], 0)

    def test_a_read_before_its_write_is_beyond_the_recording(self):
        found = self.search("shared", "SET a 1", "GET a", "sees-earlier-write",
                            options=("--strategy", "dfs", "--html", "page.html"))
        self.assertEqual(found["verdict"], "passed")
        self.assertGreater(found["beyond"], 0)
        self.assertRegex(found["beyond_example"], r'now first: +"GET a\\n"\n +recorded first: "SET a 1\\n"')
        for text in (found["printed"], (self.folder / "page.html").read_text()):
            self.assertIn("went beyond the recording", text)

    def test_on_another_connection_the_reply_waits_for_that_write(self):
        found = self.search("own", "SET a 1", "GET a", "nothing", options=("--strategy", "dfs", "--executions", 3000))
        self.assertEqual((found["verdict"], found["beyond"]), ("passed", 0))

    def test_a_failure_after_unknown_requests_changed_places_is_no_alarm(self):
        found = self.search("shared", "ADD 5", "ADD 7", "totals")
        self.assertEqual(found["verdict"], "passed")
        self.assertIn("then failed (assertion)", found["beyond_example"])

    def test_a_rule_can_say_that_they_are_independent(self):
        words = "shared", "NAME a", "NAME b", "in-order"
        self.assertEqual(self.search(*words)["verdict"], "passed")
        self.search(*words, options=self.rules("independent * ^NAME"), status=1)

    def test_requests_that_differ_only_in_a_secret_stay_with_their_threads(self):
        self.server.values.update(ann=0, bob=1)
        rules = self.rules("redact-bytes tcp://* GET (.*)")
        words = "two_requests", "own", "GET ann", "GET bob"
        self.record(*self.client(*words, "in-turn"), options=rules)
        found = self.explore(*self.client(*words, "own-replies"), options=(*rules, "--executions", 300))
        self.assertEqual(found["beyond"], 0)

    def test_requests_with_the_same_secret_get_their_replies_in_turn(self):
        rules = self.rules("redact-bytes tcp://* INCR (.*)")
        words = "two_requests", "own", "INCR a", "INCR a"
        self.record(*self.client(*words, "in-turn"), options=rules)
        found = self.explore(*self.client(*words, "first-gets-one"), options=(*rules, "--executions", 300), status=1)
        self.assertEqual(found["failure"]["kind"], "assertion")

    def test_a_search_that_never_stays_within_the_recording_tests_nothing(self):
        self.record(*self.client("requests", "GET a"))
        found = self.explore(*self.client("requests", "GET b"), status=2)
        self.assertEqual(found["beyond"], found["executions"])
        self.assertRegex(found["printed"], r'now: +"GET b\\n"\n +nearest recorded: "GET a\\n"')

    def test_waiting_for_more_than_was_recorded_is_no_deadlock(self):
        self.record(*self.client("requests"))
        self.assertIn("waits for more", self.explore(*self.client("unasked"), status=2)["beyond_example"])


class Campaigns(Stage):
    """Whether the program stays within its recording depends on the seed, and so on the slice."""

    def setUp(self):
        super().setUp()
        self.record(*self.client("requests", "GET a"))
        self.program = self.client("one_at_random", "GET a", "GET b")
        self.seed = next(seed for seed in range(100) if not self.stays_within(seed) and self.stays_within(seed + 1))

    def stays_within(self, seed):
        command = PLAIT, "run", "--traffic", self.recording, "--executions", 1, "--seed", seed, "--", *self.program
        return "went beyond" not in self.call("sh", "-c", '"$@" || true', "-", *command)

    def fuzz(self, seed, executions, status=0):
        return self.result(PLAIT, "fuzz", "--traffic", self.recording, "--corpus", f"from{seed}", "--seed", seed,
                           "--strategy", "random", "--executions", executions, "--", *self.program, status=status)

    def test_one_goes_on_after_a_slice_that_is_wholly_beyond(self):
        # The first slice is too short for so many.
        self.assertEqual(self.fuzz(self.seed, 10000)["verdict"], "passed")

    def test_one_that_never_stays_within_is_an_error_until_it_is_merged_with_one_that_does(self):
        self.assertIn("Every execution went beyond", self.fuzz(self.seed, 1, status=2)["tests"][0]["error"])
        self.fuzz(self.seed + 1, 1)
        self.call(PLAIT, "merge", "--corpus", "merged", f"from{self.seed}", status=2)
        self.call(PLAIT, "merge", "--corpus", "merged", f"from{self.seed + 1}")


class Faults(Stage):
    def assert_fault_exposes(self, scenario, phrase):
        program = self.client(scenario)
        self.record(*program)
        self.assertEqual(self.explore(*program)["beyond"], 0)
        found = self.explore(*program, options=("--faults", 3), status=1)
        faults = [event["text"] for event in found["failure"]["events"] if event["op"] == "fault"]
        self.assertEqual(len(faults), 1, faults)
        self.assertIn(phrase, faults[0])
        self.assertIn(f"{phrase} [injected fault]", found["printed"])
        self.assert_command_replays(found)

    def test_a_short_read_exposes_a_single_read(self):
        self.assert_fault_exposes("one_read", "two parts")

    def test_a_late_reply_exposes_a_connection_that_is_kept(self):
        self.assert_fault_exposes("keeps_after_timeout", "in time")

    def test_a_reset_exposes_a_missing_check(self):
        self.assert_fault_exposes("trusting", "is reset")

    def test_retries_outlast_as_many_faults_as_they_allow_for(self):
        program = self.client("retries")
        self.record(*program)
        found = self.explore(*program, options=("--faults", 2, "--strategy", "dfs"))
        self.assertEqual((found["verdict"], found["beyond"]), ("verified", 0))
        self.assertIn("at most 2 faults", found["bounds"])
        self.explore(*program, options=("--faults", 3), status=1)

    def test_faults_need_a_recording(self):
        self.assertIn("need the option traffic", self.call(PLAIT, "run", "--faults", 1, "--", "true", status=2))


class Tokens(Stage):
    def setUp(self):
        super().setUp()
        self.program = self.client("two_requests", "shared", "NAME a", "NAME b", "in-order")
        self.record(*self.program[:-1], "in-turn")
        self.options = self.rules("independent * NAME")
        self.found = self.explore(*self.program, options=self.options, status=1)
        self.token = self.found["failure"]["replay"]

    def test_the_printed_command_replays_however_the_recording_was_saved(self):
        self.assert_command_replays(self.found)
        self.recording.write_bytes(b"\xef\xbb\xbf" + self.recording.read_bytes().replace(b"\n", b"\r\n\r\n"))
        self.assert_command_replays(self.found)

    def test_a_token_asks_for_its_recording(self):
        printed = self.unheard(self.call, PLAIT, "run", "--replay", self.token, "--", *self.program, status=2)
        self.assertIn("found over a recording", printed)

    def test_a_token_knows_another_recording(self):
        self.record(*self.program[:-1], "in-turn")
        found = self.explore(*self.program, options=(*self.options, "--replay", self.token), status=2)
        self.assertIn("another recording", found["error"])
        self.explore(*self.program, options=(*self.options, "--regression", self.token), status=1)
