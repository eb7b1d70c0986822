"""Programs that are built with a sanitizer."""
from itertools import product

from harness import HERE, PLAIT, EndToEnd
from subjects import CLANG, GCC, PROGRAMS, BuiltOnce, line_of


class Sanitizers(BuiltOnce):
    flags = ("-fsanitize=address,undefined",)

    def assert_reports(self, subject, kind, text, marker):
        message = self.assert_finds(subject, kind)["failure"]["message"]
        self.assertIn(text, message)
        self.assertIn(f"subjects.cpp:{line_of(marker)}", message)

    def test_exceptions_thread_locals_spins_and_blocks_that_are_kept_raise_no_alarm(self):
        self.assertEqual(self.explore("correct", executions=40)["verdict"], "passed")

    def test_the_deadlock_is_found(self):
        self.assert_finds("deadlock", "deadlock")

    def test_atomics_are_scheduling_points(self):
        self.assert_finds("lost_update", "assertion")

    def test_an_overflow_in_one_schedule_fails_with_the_sanitizers_text(self):
        self.assert_reports("overflow", "crash", "AddressSanitizer: heap-buffer-overflow", "// overflows")

    def test_a_new_thread_may_run_before_its_parent_goes_on(self):
        found = self.explore("late_read", "--races=ignore", status=1)
        self.assertIn("heap-use-after-free", found["failure"]["message"])

    def test_a_freed_mutex_is_seen(self):
        self.assert_reports("late_lock", "use-after-free", "heap-use-after-free", "// locks late")

    def test_a_leak_in_one_schedule_fails_unless_leak_detection_is_off(self):
        self.assert_reports("leak", "leak", "Direct leak of 40 byte(s)", "// leaks")
        self.explore("leak", executions=10, ASAN_OPTIONS="detect_leaks=0")

    def test_undefined_behaviour_in_one_schedule_fails(self):
        self.assert_reports("undefined", "misuse", "signed integer overflow", "// is undefined")

    def test_a_search_of_states_is_refused(self):
        self.assertIn("AddressSanitizer", self.explore("branches", "--strategy=states", status=2)["error"])

    def test_a_program_that_was_built_without_plait_runs(self):
        self.call(self.compiler, "-xc", "-fsanitize=address", HERE / "programs/counter.c", "-o", "counter")
        self.assertEqual(self.result(PLAIT, "run", "--executions=5", "./counter")["verdict"], "passed")


class GccSanitizers(Sanitizers):
    compiler = GCC


class ClangSanitizers(Sanitizers):
    compiler = CLANG

    def test_its_library_is_not_taken_for_code_without_hooks_whatever_the_linker(self):
        self.call(PLAIT, "cc", "-fsanitize=undefined", "-fuse-ld=gold", HERE / "programs/counter.c", CC="clang-19")
        self.assertNotIn("had no hooks", self.call(PLAIT, "run", "./a.out", status=1))

    def test_a_stripped_program_is_refused(self):
        self.call("strip", self.program, "-o", "stripped")
        self.assertIn("Do not strip it", self.call(PLAIT, "run", "./stripped", "correct", status=2))


class Refusals(EndToEnd):
    def test_the_real_thread_sanitizer_is_an_error(self):
        for compiler in (["gcc"], ["gcc", "-static-libtsan"], ["clang-19"]):
            with self.subTest(compiler):
                self.call(*compiler, "-fsanitize=thread", HERE / "programs/counter.c", "-o", "counter")
                self.assertIn("linked with ThreadSanitizer", self.call(PLAIT, "run", "./counter", status=2))

    def test_it_ends_a_program_that_would_ignore_the_verdict(self):
        libraries = PLAIT.parent.parent / "lib"
        self.call(GCC, "-std=c++17", "-fsanitize=thread", f"-I{libraries.parent}/include", PROGRAMS / "heedless.cpp",
                  f"-L{libraries}", f"-Wl,-rpath,{libraries}", "-lplait", "-o", "heedless")
        self.assertIn("linked with ThreadSanitizer", self.call("./heedless", status=2))

    def test_plait_cc_puts_the_hooks_in_its_place(self):
        for compiler, flag in product(("gcc", "clang-19"), ("-fsanitize=thread", "-fsanitize=undefined,thread")):
            with self.subTest(compiler=compiler, flag=flag):
                self.call(PLAIT, "cc", flag, HERE / "programs/counter.c", "-o", "counter", CC=compiler)
                self.assertEqual(self.result(PLAIT, "run", "./counter", status=1)["failure"]["kind"], "assertion")

    def test_static_linking_is_an_error(self):
        source = HERE / "programs/counter.c"
        self.assertIn("-static", self.call(PLAIT, "cc", "-static", source, status=2))
        for flag in ("-static", "-static-pie"):
            self.call("gcc", flag, source, "-o", "counter")
            self.assertIn("linked statically", self.call(PLAIT, "run", "./counter", status=2))
