"""Uses the timeline page in headless Chromium. Usage: page_test.py REPORT_SAMPLE_PAGES"""
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from browser import Browser

MARKUP = "</script><img src=x"


class TimelinePage(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name)
        subprocess.run([Path(sys.argv[1]).resolve()], cwd=cls.folder, check=True)
        cls.browser = Browser(cls.folder / "profile")
        cls.addClassCleanup(cls.browser.close)

    def tearDown(self):
        self.assertEqual(self.browser.seen("Runtime.exceptionThrown"), [])
        self.assertEqual(len(self.browser.seen("Network.requestWillBeSent")), 1, "the page needs other files")

    def open(self, name, scheme="light"):
        self.browser.open(self.folder / f"{name}.html", scheme)

    def text(self, selector):
        [only] = self.browser.texts(selector)
        return only

    def count(self, selector):
        return len(self.browser.texts(selector))

    def test_opens_at_the_failure_with_lanes_locks_and_arrows(self):
        self.open("cycle")
        self.assertIn("Deadlock", self.text(".row.chosen"))
        self.assertEqual(self.browser.texts("#lanes .thread"), ["T0 main", "T1 left", "T2 right"])
        self.assertEqual([self.count(f"svg .{part}") for part in ("hold", "wake", "cross")], [2, 2, 3])
        self.assertIn("script.block(left, Op::lock, b);", self.text("#source .chosen"))

    def test_each_step_shows_its_line_and_every_threads_state(self):
        self.open("cycle")
        self.browser.press("Home")
        self.assertEqual(self.browser.texts(".doing"), ["creates T1 left", "next: locks a", "not yet created"])
        self.browser.press("ArrowDown", "ArrowDown")
        self.assertIn("script.act(left, Op::lock, a);", self.text("#source .chosen"))
        self.assertEqual(self.browser.texts(".doing"), ["joining T1 left", "locks a", "next: locks b"])
        self.assertEqual(self.browser.texts(".lock"), ["holds a"])
        self.browser.press("ArrowDown")
        self.assertEqual(self.browser.texts(".doing")[1], "waiting for b (held by T2 right)")

    def test_keys_follow_a_thread_and_visit_the_marks(self):
        self.open("assertion")
        self.browser.press("p")
        self.assertIn("stale read", self.text(".row.chosen"))
        self.browser.press("p")
        self.assertIn("spurious wakeup", self.text(".row.chosen"))
        self.browser.press("ArrowLeft")
        self.assertIn("waits on tally.complete", self.text(".row.chosen"))
        self.browser.press("n")
        self.assertIn("note: part = 5", self.text(".row.chosen"))
        self.browser.press("Home", "ArrowUp")
        self.assertEqual(self.text("#position"), "event 1 of 10")

    def test_users_text_stays_text(self):
        self.open("awkward")
        for selector in ("#headline", "#subject", "#cause", "#lanes", "#rows", "#threads", "#output", "#search",
                         "#observations", "#source .chosen"):
            self.assertIn(MARKUP, self.text(selector), selector)
        self.assertEqual(self.count("img"), 0)

    def test_ten_thousand_steps_draw_only_what_is_in_view(self):
        self.open("long")
        self.browser.press("Home", "PageDown")
        self.assertEqual(self.text("#position"), "event 21 of 10200")
        self.browser.evaluate("""new Promise((done) => {
            scroller.addEventListener('scroll', () => requestAnimationFrame(done));
            scroller.scrollTop = scroller.scrollHeight / 2; })""")
        self.assertIn("5110", self.browser.texts(".step"))
        self.assertLess(self.count("body *"), 1500)

    def test_follows_the_systems_theme_until_told_otherwise(self):
        def background():
            return self.browser.evaluate("getComputedStyle(document.body).backgroundColor")

        self.open("cycle", "light")
        light = background()
        self.open("cycle", "dark")
        self.assertNotEqual(background(), light)
        self.browser.press("t")
        self.assertEqual(background(), light)

    def test_a_result_without_a_trace_is_a_summary(self):
        self.open("verified")
        self.assertIn("1,680 executions", self.text("#headline"))
        self.assertEqual(self.browser.texts("#observations td"), ["left", "1,000", "right", "680"])
        self.assertFalse(self.browser.evaluate("document.querySelector('main').checkVisibility()"))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
