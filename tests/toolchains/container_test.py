"""Systems that withhold what Plait likes to use."""
import os

from harness import FRONT_DOOR, PLAIT
from subjects import GCC, PROGRAMS, BuiltOnce


class Containers(BuiltOnce):
    compiler = GCC
    flags = ()

    def confine(self, definition):
        self.call("cc", "-shared", "-fPIC", definition, PROGRAMS / "container.c", "-o", "container.so")
        return {"LD_PRELOAD": self.folder / "container.so"}

    def assert_tokens_travel(self, container):
        """Into the container, out of it, and within it."""
        for subject in ("deadlock", "lost_update", "late_read"):
            for finder, replayer in (({}, container), (container, {}), (container, container)):
                found = self.explore(subject, status=1, **finder)["failure"]
                again = self.result(PLAIT, "run", "--replay", found["replay"], self.program, subject, status=1,
                                    **replayer)["failure"]
                self.assertEqual((again["kind"], again["events"]), (found["kind"], found["events"]))

    def test_tokens_replay_where_addresses_stay_random(self):
        container = self.confine("-DREFUSE_PERSONALITY")
        self.assert_tokens_travel(container)
        self.call(FRONT_DOOR, "--gtest_filter=-Failing*:Skipping*:Pinned*", PLAIT_EXECUTIONS=20, **container)

    def test_a_token_that_depends_on_addresses_is_refused_with_that_reason(self):
        container = self.confine("-DREFUSE_PERSONALITY")
        token = self.explore("by_address", status=1, **container)["failure"]["replay"]
        refused = self.result(PLAIT, "run", "--replay", token, self.program, "by_address", status=2, **container)
        self.assertIn("refuses `personality`", refused["error"])

    def test_a_hidden_or_empty_pagemap_changes_only_the_speed(self):
        usual = self.explore("branches")
        for stand_in in (self.folder / "missing", os.devnull, "/dev/zero"):
            with self.subTest(stand_in):
                container = self.confine(f'-DPAGEMAP="{stand_in}"')
                found = self.explore("branches", **container)
                self.assertEqual((found["verdict"], found["steps"]), ("verified", usual["steps"]))
                self.assertIn("pagemap", self.explore("branches", "--strategy=states", status=2, **container)["error"])
        self.assert_tokens_travel(container)
