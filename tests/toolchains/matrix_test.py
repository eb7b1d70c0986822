"""The compilers, libraries, standards and optimisations that users' code is built with."""
import os
from itertools import product

from harness import HERE, PLAIT
from subjects import CLANG, GCC, Subjects


class Checks(Subjects):
    def assert_verdicts(self):
        self.assertEqual(self.explore("correct")["verdict"], "passed")
        self.assertEqual(self.explore("branches")["verdict"], "verified")
        self.assert_finds("deadlock", "deadlock")
        self.assert_finds("lost_update", "assertion")
        self.assert_finds("late_lock", "use-after-free")
        self.assertIn(self.explore("late_read", status=1)["failure"]["kind"], ("data-race", "use-after-free"))

    def assert_c_shows_its_atomics(self, compiler, *flags):
        self.call(PLAIT, "cc", *flags, HERE / "programs/counter.c", "-o", "counter", CC=compiler)
        self.assertEqual(self.result(PLAIT, "run", "./counter", status=1)["failure"]["kind"], "assertion")


class Matrix(Checks):
    def test_cxx(self):
        settings = (["-O0", "-std=c++17"], ["-O1", "-std=c++20"], ["-O2", "-std=c++23"], ["-O3", "-std=c++20"],
                    ["-O2", "-std=c++17", "-flto"], ["-Os", "-std=c++20", "-fno-plt", "-fno-pie", "-no-pie"])
        for compiler, flags in product((GCC, "g++-12", CLANG, f"{CLANG} -stdlib=libc++", "clang++-22"), settings):
            with self.subTest(compiler=compiler, flags=flags):
                self.build(compiler, *flags)
                self.assert_verdicts()

    def test_c(self):
        for compiler, level in product(("gcc", "gcc-12", "clang-19", "clang-22"),
                                       ("-O0", "-O1", "-O2", "-O3", "-flto")):
            with self.subTest(compiler=compiler, level=level):
                self.assert_c_shows_its_atomics(compiler, level)

    def test_optimised_builds_with_sanitizers_and_coverage(self):
        for compiler in (GCC, f"{GCC} -static-libasan -static-libubsan", CLANG, f"{CLANG} -stdlib=libc++"):
            with self.subTest(compiler):
                self.build(compiler, "-O2", "-fsanitize=address,undefined", "--coverage")
                for data in self.folder.glob("*.gcda"):
                    data.unlink()
                self.assertEqual(self.explore("correct")["verdict"], "passed")
                for subject, kind in (("deadlock", "deadlock"), ("lost_update", "assertion"), ("leak", "leak"),
                                      ("late_lock", "use-after-free"), ("undefined", "misuse")):
                    self.assert_finds(subject, kind)


class OtherProcessor(Checks):
    """For tools/aarch64, which names the cross compilers."""

    def test_cxx(self):
        for flags in (["-O0"], ["-O2"], ["-O2", "-march=armv8.2-a", "-mbranch-protection=standard", "--coverage"]):
            with self.subTest(flags):
                self.build(os.environ["CXX"], *flags)
                self.assert_verdicts()

    def test_c(self):
        self.assert_c_shows_its_atomics(os.environ["CC"], "-O2")
