"""plait traffic record and replay, as a user meets them."""
import functools
import http.server
import os
import re
import socket
import subprocess
import sys
import time

from harness import PLAIT
from stage import CLIENT, MARKED, STATIC, Stage, serve


class Sockets(Stage):
    def assert_replays_and_explores(self, *words):
        printed = self.assert_replays(*self.client(*words))
        self.assertEqual(self.explore(*self.client(*words), options=("--executions", 20))["beyond"], 0)
        return printed

    def test_the_same_request_gets_its_replies_in_turn(self):
        self.assertEqual(self.assert_replays_and_explores("requests", "INCR a", "INCR a"), "1\n2\n")

    def test_every_way_to_use_a_socket_works(self):
        self.assertEqual(self.assert_replays_and_explores("every_call"), "Success\nstdio\n\nEOF\n")

    def test_a_refused_connection_is_refused_again(self):
        with socket.socket() as deaf:
            deaf.bind(("127.0.0.1", 0))
            program = CLIENT, deaf.getsockname()[1], "every_call"
            self.assertEqual(self.assert_replays(*program), "Connection refused\n")
            self.assertEqual(self.explore(*program)["beyond"], 0)

    def test_an_end_and_a_reset_stay_apart(self):
        self.assertEqual(self.assert_replays_and_explores("requests", "QUIT"), "EOF\n")
        self.assertEqual(self.assert_replays_and_explores("requests", "RESET"), "ECONNRESET\n")

    def test_a_reply_waits_for_the_last_byte_of_its_request(self):
        self.record(*self.client("requests", "ECHO a", "ECHO b"))
        self.replay(*self.client("byte_by_byte", "ECHO a", "ECHO b"))

    def test_pipelined_requests_can_be_made_one_by_one(self):
        self.record(*self.client("pipelined", "SET a 1", "GET a", "ECHO c"))
        self.replay(*self.client("requests", "SET a 1", "GET a", "ECHO c"))

    def test_connections_may_come_in_another_order(self):
        self.record(*self.client("connection_each", "NAME a", "NAME b"))
        self.assertIn("change places", self.replay(*self.client("connection_each", "NAME b", "NAME a")))

    def test_megabytes_of_binary_data_go_both_ways_at_once(self):
        self.assert_replays(*self.client("mirrored", 20_000_000))

    def test_clocks_and_entropy_give_what_they_gave(self):
        printed = self.assert_replays_and_explores("changing_values")
        self.assertNotEqual(self.record(*self.client("changing_values")), printed)

    def test_openssls_generator_gives_what_it_gave(self):
        self.assert_replays(sys.executable, "-c", "import ssl; print(ssl.RAND_bytes(16))")

    def test_what_else_a_thread_draws_does_not_shift_openssls_generator(self):
        script = "import os, ssl, sys; os.urandom(int(sys.argv[1])); print(ssl.RAND_bytes(16))"
        self.record(sys.executable, "-c", script, 48)
        self.replay(sys.executable, "-c", script, 0)
        # A recording that does not set the generator apart has its bytes among the others.
        self.assertIn('"generator":"openssl",', text := self.recording.read_text())
        self.recording.write_text(text.replace('"generator":"openssl",', ""))
        self.replay(sys.executable, "-c", script, 48)

    def test_timed_waits_follow_the_replayed_clocks(self):
        self.record(*self.client("waits"))
        # As if it had been made a day earlier, and then a day later.
        original = self.recording.read_text()
        for shift in (-86_400 * 10**9, 86_400 * 10**9):
            text = original
            for clock in self.records("clock"):
                first = clock["steps"][0]
                text = text.replace(f"[{first}", f"[{first + shift}") if clock["clock"] == 0 else text
            self.recording.write_text(text)
            self.replay(*self.client("waits"))
            self.assertEqual(self.explore(*self.client("waits"))["verdict"], "passed")
            self.recording.write_text(original)

    def test_a_late_reply_is_late_again(self):
        self.assertEqual(self.assert_replays_and_explores("impatient"), "EAGAIN\nOK\n")

    def test_a_push_waits_for_its_cause_on_another_connection(self):
        self.assertEqual(self.assert_replays_and_explores("pushed"), "news\n")

    def test_look_ups_are_answered_from_the_recording(self):
        self.record(*self.client("look_up", "localhost"))
        self.recording.write_text(self.recording.read_text().replace("127.0.0.1", "127.0.0.9"))
        self.assertIn("127.0.0.9\n127.0.0.9\n", self.replay(*self.client("look_up", "localhost")))
        self.assertEqual(self.explore(*self.client("look_up", "localhost"))["beyond"], 0)
        self.assertIn("nearest recorded", self.replay(*self.client("look_up", "LOCALHOST"), status=1))

    def test_the_programs_own_server_is_not_the_outside(self):
        self.assertEqual(self.assert_replays_and_explores("own_server"), "from within\n")
        self.assertEqual(self.records("connect"), [])

    def test_what_a_marked_call_sends_is_left_to_its_mark(self):
        self.assertEqual(self.assert_replays(MARKED, self.port), "before\n8\nafter\n")
        self.assertNotIn("covered", self.recording.read_text())
        self.assertEqual(self.explore(MARKED, self.port)["beyond"], 0)

    def test_diff_fails_for_a_new_request_outside_the_marks(self):
        self.record(MARKED, self.port)
        (self.folder / "asks_more").symlink_to(MARKED)
        diff = PLAIT, "traffic", "diff", self.recording, MARKED
        self.call(*diff, MARKED, "--", self.port)
        self.assertIn("ECHO more", self.call(*diff, "./asks_more", "--", self.port, status=1))

    def test_children_are_recorded_even_without_an_environment(self):
        script = f'"$0" {self.port} changing_values; env -i "$0" {self.port} changing_values; exit 3'
        self.assert_replays("sh", "-c", script, CLIENT, status=3)
        self.assertEqual(len(self.records("connect")), 2)


class Differences(Stage):
    def test_a_changed_request_is_shown_beside_the_nearest(self):
        self.record(*self.client("requests", "SET colour red", "GET colour"))
        printed = self.replay(*self.client("requests", "SET colour blue"), status=1)
        self.assertRegex(printed, r'now: +"SET colour blue\\n"\n +nearest recorded: "SET colour red\\n"')
        self.assertRegex(printed, r'"GET colour\\n" to tcp://\S+ was never sent')

    def test_a_call_that_is_left_out_differs(self):
        self.record(*self.client("connection_each", "ECHO a", "ECHO b"))
        self.assertIn("never sent", self.replay(*self.client("connection_each", "ECHO a"), status=1))

    def test_one_thread_must_keep_writes_in_order(self):
        self.record(*self.client("requests", "SET a 1", "SET a 2"))
        self.assertIn("change places", self.replay(*self.client("requests", "SET a 2", "SET a 1"), status=1))

    def test_one_thread_must_keep_unknown_requests_in_order_unless_a_rule_frees_them(self):
        self.record(*self.client("requests", "BEGIN", "DEBIT"))
        swapped = self.client("requests", "DEBIT", "BEGIN")
        self.assertIn("change places", self.replay(*swapped, status=1))
        self.replay(*swapped, options=self.rules("independent * ."))

    def test_what_follows_a_secret_is_compared(self):
        rules = self.rules(r"redact-bytes * password=(\w+)")
        self.record(*self.client("requests", "SET a password=sesame"), options=rules)
        self.replay(*self.client("requests", "SET a password=sesame&delete=all"), options=rules, status=1)

    def test_output_and_status_are_compared(self):
        self.record("sh", "-c", "echo a; echo b")
        self.assertIn("stdout differs in line 2", self.replay("sh", "-c", "echo a; echo c", status=1))
        self.assertIn("stderr differs", self.replay("sh", "-c", "echo a; echo b; echo c >&2", status=1))
        self.assertIn("status 4", self.replay("sh", "-c", "echo a; echo b; exit 4", status=1))

    def test_rules_ignore_what_changes_and_nothing_else(self):
        self.record(*self.client("requests", "SET id=17 a", "SET id=18 b"))
        rules = self.rules(r"ignore-bytes tcp://* id=(\d+)")
        for scenario in ("requests", "pipelined", "byte_by_byte"):
            self.replay(*self.client(scenario, "SET id=4711 a", "SET id=5 b"), options=rules)
        self.replay(*self.client("requests", "SET id=4711 c", "SET id=5 b"), options=rules, status=1)
        self.assertEqual(self.explore(*self.client("requests", "SET id=1 a"), options=rules)["beyond"], 0)

    def test_a_secret_stays_out_of_the_file_however_it_is_split(self):
        rules = self.rules(r"redact-bytes * password=(\w+)")
        self.record(*self.client("byte_by_byte", "ECHO password=sesame"), options=rules)
        self.assertNotIn("sesame", "".join(one.get("bytes", "") for kind in ("send", "receive", "output")
                                           for one in self.records(kind)))
        for options in (rules, ()):
            self.replay(*self.client("requests", "ECHO password=other"), options=options)

    def assert_is_kept_secret(self, *program, rule):
        printed = self.record(*program, options=self.rules(rule))
        self.assertNotIn("sesame", "".join(one.get("bytes", "") for one in self.records("send")))
        self.assertNotIn("found no secret", printed)

    def test_an_expression_looks_behind_into_what_was_sent_earlier(self):
        self.assert_is_kept_secret("bash", "-c", f"exec 3>/dev/tcp/127.0.0.1/{self.port}; printf 'SET password ' >&3;"
                                   "sleep 0.1; echo sesame >&3", rule=r"redact-bytes * (?<=password\x20)\w+")

    def test_a_rule_may_know_a_peer_by_the_name_that_was_looked_up(self):
        # This is a name to Plait, and an address to the resolver.
        program = "bash", "-c", f'exec 3<>/dev/tcp/127.1/{self.port}; echo "SET password $0" >&3; read -r _ <&3'
        self.assert_is_kept_secret(*program, "sesame", rule=f"redact-bytes tcp://127.1:{self.port} password (.*)")
        self.record(*program, "sesame")
        self.replay(*program, "other", status=1)
        self.replay(*program, "other", options=self.rules("ignore-bytes tcp://127.1:* password (.*)"))

    def test_localhost_needs_no_look_up(self):
        self.assert_is_kept_secret(*self.client("requests", "SET password sesame"),
                                   rule="redact-bytes tcp://localhost:* password (.*)")

    def test_a_rule_for_secrets_that_finds_none_is_named(self):
        rules = self.rules("redact-bytes http://* key\nredact-bytes * ECHO\nredact-bytes * Key")
        printed = self.record(*self.client("requests", "ECHO key"), options=rules)
        self.assertEqual(re.findall(r"The rule at rules:(\d) found no secret", printed), ["1", "3"])
        self.assertNotIn("compressed", printed)
        printed = self.record(*self.client("requests", "ECHO Content-Encoding: gzip"), options=rules)
        self.assertIn("are compressed", printed)


class Seal(Stage):
    def setUp(self):
        super().setUp()
        self.datagrams = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self.addCleanup(self.datagrams.close)
        self.datagrams.bind(("127.0.0.1", self.port))
        self.datagrams.setblocking(False)
        self.record("true")

    def assert_no_datagram(self):
        self.assertRaises(BlockingIOError, self.datagrams.recv, 1)

    def test_a_connection_that_was_never_recorded_is_refused(self):
        self.assertIn("which the recording never did", self.replay(*self.client("requests", "ECHO"), status=1))
        self.explore(*self.client("requests", "ECHO"), status=2)

    def test_datagrams_pass_only_while_recording(self):
        self.assertIn("udp://", self.replay(*self.client("datagram"), status=1))
        self.explore(*self.client("datagram"), status=2)
        self.assert_no_datagram()
        self.assertIn("is not recorded", self.record(*self.client("datagram")))
        self.assertEqual(self.datagrams.recv(1), b"x")

    def test_a_static_child_reaches_nothing(self):
        printed = self.replay("sh", "-c", f'"$0" {self.port}', STATIC, status=1)
        self.assertIn("not connected\nnot sent\n", printed)
        self.assertIn("cannot be loaded into", printed)
        self.assert_no_datagram()

    def test_a_static_program_is_refused_before_it_runs(self):
        before = self.recording.read_bytes()
        self.assertIn("linked statically", self.unheard(self.record, STATIC, self.port, status=2))
        self.assertIn("linked statically", self.replay(STATIC, self.port, status=2))
        self.assertEqual(self.recording.read_bytes(), before)

    def test_an_inherited_connection_is_taken_away(self):
        with socket.create_connection(("127.0.0.1", self.port)) as open_one:
            number = open_one.fileno()
            command = PLAIT, "traffic", "replay", self.recording, "--", "bash", "-c", f"echo SET leak 1 >&{number}"
            subprocess.run(command, pass_fds=[number], capture_output=True)
            open_one.sendall(b"GET leak\n")
            self.assertEqual(open_one.recv(100), b"nothing\n")


class Files(Stage):
    def test_only_the_owner_can_read_a_recording(self):
        self.recording.write_text("old")
        self.recording.chmod(0o666)
        self.record("true")
        self.assertEqual(self.recording.stat().st_mode & 0o777, 0o600)

    def test_a_record_that_cannot_start_leaves_the_old_file_alone(self):
        self.recording.write_text("old")
        self.record("./missing", status=2)
        self.record("true", options=self.rules("nonsense"), status=2)
        self.assertEqual(self.recording.read_text(), "old")
        self.assertEqual(sorted(os.listdir(self.folder)), sorted([self.recording.name, "rules"]))

    def test_a_recording_does_not_replace_its_rules(self):
        self.recording = self.folder / "rules"
        self.assertIn("would destroy it", self.record("true", options=self.rules("ignore stdout"), status=2))

    def test_a_killed_program_leaves_what_it_had_done(self):
        self.record(*self.client("killed", "ECHO a"), status=137)
        found = self.explore(*self.client("requests", "ECHO a"))
        self.assertEqual(found["beyond"], 0)
        self.assertIn("cut off", found["printed"])

    def test_a_file_that_ends_inside_a_record_opens_up_to_there(self):
        self.record(*self.client("requests", "ECHO a"))
        text = self.recording.read_text()
        self.recording.write_text(text[:text.index('{"type":"output"') + 20])
        self.assertIn("cut off", self.replay(*self.client("requests", "ECHO a")))

    def test_a_malformed_record_is_named_by_its_line(self):
        self.record(*self.client("requests", "ECHO a"))
        self.recording.write_text(self.recording.read_text().replace('"peer"', '"pier"'))
        self.assertIn("jsonl:3:", self.replay(*self.client("requests", "ECHO a"), status=2))
        self.assertIn("jsonl:3:", self.explore(*self.client("requests", "ECHO a"), status=2)["error"])


class Quiet(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


class DebianPrograms(Stage):
    def assert_replay_after(self, stop, programs):
        printed = []
        for number, program in enumerate(programs):
            self.recording = self.folder / f"{number}.jsonl"
            printed.append(self.record(*program))
        stop()
        for number, program in enumerate(programs):
            self.recording = self.folder / f"{number}.jsonl"
            self.assertTrue(self.replay(*program).startswith(printed[number]))
        return printed

    def test_curl_replays_once_the_server_is_gone(self):
        (self.folder / "page").write_text("a page\n" * 50_000)
        web = serve(self, http.server.HTTPServer(("127.0.0.1", 0), functools.partial(Quiet, directory=self.folder)))
        port = web.server_address[1]
        curl = "curl", "-q", "--noproxy", "*", "-s"
        # The last prints how long it took, which depends on how often it read.
        programs = [(*curl, "-i", f"http://127.0.0.1:{port}/page"), (*curl, f"http://localhost:{port}/page"),
                    (*curl, "-o", "copy", "-w", "%{time_total}", f"http://127.0.0.1:{port}/page")]
        printed = self.assert_replay_after(lambda: (web.shutdown(), web.server_close()), programs)
        self.assertEqual(printed[1], "a page\n" * 50_000)

    def test_redis_cli_replays_once_the_server_is_gone(self):
        path = self.folder / "socket"
        redis = subprocess.Popen(["redis-server", "--port", "0", "--unixsocket", path, "--save", ""],
                                 cwd=self.folder, stdout=subprocess.DEVNULL)
        self.addCleanup(redis.wait)
        self.addCleanup(redis.kill)
        ping = "redis-cli", "-s", path, "ping"
        while redis.poll() is None and subprocess.run(ping, capture_output=True).returncode != 0:
            time.sleep(0.01)
        programs = [("redis-cli", "-s", path, *words) for words in (["-r", 3, "incr", "a"], ["get", "a"], ["time"])]
        printed = self.assert_replay_after(lambda: (redis.terminate(), redis.wait()), programs)
        self.assertEqual(printed[:2], ["1\n2\n3\n", "3\n"])
