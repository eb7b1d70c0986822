"""The compiler's hooks: `plait c++`, `plait cc`, and the canary that notices when they are gone."""
from pathlib import Path

from harness import HERE, PLAIT, PROGRAMS, EndToEnd, place_of

COUNTER = HERE / "programs/counter.c"
TOTALS = HERE / "programs/totals.c"


class Hooks(EndToEnd):
    def test_c_built_by_either_compiler_shows_its_atomics(self):
        for compiler in ("gcc", "clang-19"):
            with self.subTest(compiler):
                self.call(PLAIT, "cc", "-O2", "-g", "-flto", "-Wall", "-Werror", "-c", COUNTER, CC=compiler)
                self.call(PLAIT, "cc", "counter.o", "-o", "counter", CC=compiler)
                found = self.result(PLAIT, "run", "--", "./counter", status=1)
                self.assertEqual((found["hooks"], found["failure"]["kind"]), (True, "assertion"))

    def test_objects_that_gcc_optimises_at_link_time_get_hooks_there(self):
        self.call("gcc", "-O2", "-flto", "-c", COUNTER)
        self.call(PLAIT, "cc", "-O2", "-flto", "counter.o", "-o", "counter", CC="gcc")
        self.assertEqual(self.result(PLAIT, "run", "--", "./counter", status=1)["failure"]["kind"], "assertion")

    def test_clang_makes_no_vector_that_has_no_hook(self):
        has_avx2 = " avx2 " in Path("/proc/cpuinfo").read_text()
        self.call(PLAIT, "cc", "-O3", *["-mavx2"] * has_avx2, TOTALS, "-o", "totals", CC="clang-19")
        self.assertEqual(self.result(PLAIT, "run", "--", "./totals", status=1)["failure"]["kind"], "data-race")

    def test_a_race_on_a_string_is_found_although_its_members_are_precompiled(self):
        source = HERE / "programs/strings.cpp"
        for compiler in ("g++ -O0", "g++ -O2", "clang++-19 -stdlib=libc++"):
            self.call(PLAIT, "c++", "-std=c++17", "-g", source, "-o", "strings", CXX=compiler)
            for other in ("append", "copy", "insert", "find"):
                with self.subTest(compiler=compiler, other=other):
                    found = self.result(PLAIT, "run", "--", "./strings", "append", other, status=1)
                    self.assertEqual(found["failure"]["kind"], "data-race")
                    self.assertIn(place_of("the writer", "strings.cpp"), found["printed"].partition("Threads")[0])
            self.call(PLAIT, "run", "--", "./strings", "append", "substr", status=1)
            for pair in (("copy", "insert"), ("substr", "find"), ("0", "9"), ("throw", "copy")):
                for strategy in ("auto", "states"):
                    with self.subTest(compiler=compiler, pair=pair, strategy=strategy):
                        self.call(PLAIT, "run", "--strategy", strategy, "--executions", 300, "--", "./strings", *pair)

    def test_the_race_in_a_coroutine_frame_of_gcc_is_explained(self):
        for level in ("-O0", "-O2"):
            with self.subTest(level):
                self.call(PLAIT, "c++", "-std=c++23", "-g", level, HERE / "programs/coroutine.cpp", "-o", "coroutine")
                printed = self.call(PLAIT, "run", "--", "./coroutine", status=1)
                self.assertIn("Data race on coroutine_frame_refcount", printed)
                self.assertIn("Have initial_suspend suspend", printed)
                self.call(PLAIT, "run", "--", "./coroutine", "lazily")

    def test_a_report_shows_neither_a_barriers_atomics_nor_the_halves_of_a_function(self):
        self.call(PLAIT, "c++", "-std=c++20", "-g", "-O2", HERE / "programs/meeting.cpp", "-o", "meeting")
        printed = self.call(PLAIT, "run", "--", "./meeting", status=1)
        self.assertIn("calls std::barrier::arrive_and_wait", printed)
        self.assertNotRegex(printed, r"from everyone|from meeting.cpp:\d+ in consume")

    def test_a_proof_of_a_stripped_program_says_what_it_assumes(self):
        (self.folder / "empty.c").write_text("int main(void) { return 0; }\n")
        for flags in ([], ["-Wl,-x"], ["-s"]):
            self.call(PLAIT, "cc", *flags, "empty.c", "-o", "empty")
            proof = self.result(PLAIT, "run", "--", "./empty")
            self.assertEqual((proof["verdict"], "stripped program" in proof["printed"]), ("verified", bool(flags)))

    def test_without_hooks_the_result_says_so(self):
        self.call("cc", COUNTER, "-o", "counter")
        self.assertFalse(self.result(PLAIT, "run", "--executions=10", "--", "./counter")["hooks"])

    def test_the_command_replays_one_search_of_a_program_that_has_several(self):
        for name in ("own_main", "own_main_libcxx"):
            with self.subTest(name):
                self.assert_command_replays(self.result(PROGRAMS / name, status=1))

    def test_main_does_not_get_plaits_flags(self):
        printed = self.call(PROGRAMS / "own_main", "first", "--plait_seed=7", "second", status=1)
        self.assertRegex(printed, "^first\nsecond\nplait: .*seed 7")

    def test_hooks_that_have_vanished_are_an_error(self):
        refused = self.result(PROGRAMS / "own_main_unhooked", status=11)
        self.assertEqual(refused["verdict"], "error")
        self.assertIn("its atomics do not reach Plait", refused["error"])
