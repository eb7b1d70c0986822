"""Plait as a dependency of a project outside the checkout."""
import os
import re
import shlex
import shutil

from harness import BUILD, HERE, EndToEnd

CHECKOUT = HERE.parent.parent
SUBJECTS = CHECKOUT / "tests/toolchains/programs/subjects.cpp"


class Consumer(EndToEnd):
    def assert_project_finds_its_bugs(self, *definitions):
        for part in ("tests/end_to_end/consumer", "examples/bounded_buffer"):
            shutil.copytree(CHECKOUT / part, self.folder / part)
        self.call("cmake", "-S", "tests/end_to_end/consumer", "-B", "build", "-G", "Ninja", *definitions)
        self.call("cmake", "--build", "build", "--target", "tally_test")
        self.assertIn("100% tests passed out of 1\n",
                      self.call("ctest", "--test-dir", "build", "-R", "Careful", PLAIT_EXECUTIONS=30))
        for test, kind in (("*Careless", "assertion"), ("Buffer.*", "deadlock")):
            found = self.result("build/tally_test", f"--gtest_filter={test}", status=1)
            self.assertEqual(found["failure"]["kind"], kind)
            self.assertNotIn("Sanitizer:", found["printed"])
            self.assert_command_replays(found)


class Installed(Consumer):
    def setUp(self):
        super().setUp()
        self.call("cmake", "--install", BUILD, "--prefix", self.folder / "first")
        self.prefix = (self.folder / "first").rename(self.folder / "moved prefix")

    def test_find_package_works_from_a_moved_prefix(self):
        self.assert_project_finds_its_bugs("-DWAY=find_package", f"-DCMAKE_PREFIX_PATH={self.prefix}")

    def test_a_library_with_link_time_optimisation_gets_the_hooks_of_the_test(self):
        self.assert_project_finds_its_bugs("-DWAY=find_package", f"-DCMAKE_PREFIX_PATH={self.prefix}",
                                           "-DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON", "-DFORGETS_HOOKS=ON")

    def test_the_targets_make_way_for_address_sanitizer_and_coverage_counts_a_plait_test(self):
        self.assert_project_finds_its_bugs("-DWAY=find_package", f"-DCMAKE_PREFIX_PATH={self.prefix}",
                                           "-DFLAGS=-fsanitize=address;--coverage")
        counted = self.call("gcov", "-t", "build/CMakeFiles/tally.dir/tally.cpp.gcda")
        self.assertRegex(counted, r"\n *[1-9]\d*: *\d+: *return __atomic_exchange_n")

    def test_the_command_works_from_a_moved_prefix(self):
        plait = self.prefix / "bin/plait"
        self.call(plait, "cc", HERE / "programs/counter.c", "-o", "counter")
        self.assertIn(str(self.prefix), self.call("ldd", "counter"))
        self.assert_command_replays(self.result(plait, "run", "./counter", status=1))


class Packages(EndToEnd):
    def pack(self, generator, pattern):
        self.call("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", generator, "-B", self.folder)
        [package] = self.folder.glob(pattern)
        return package

    def assert_finds_the_deadlock(self, prefix, *runner):
        self.assertTrue(list(prefix.glob("lib*/**/libplait_traffic.so")))
        printed = self.call(*runner, prefix / "bin/plait", "run", "./buffer", "deadlock", status=1)
        self.assertIn("plait: Deadlock", printed)
        self.assertIn("Replayed", self.call(*runner, "sh", "-c", printed.split("Replay: ")[1], status=1))

    def test_the_debian_package_names_what_it_needs_and_serves_an_ordinary_user(self):
        package = self.pack("DEB", "plait_*.deb")
        needs = set(re.findall(r"lib[a-z]+", self.call("dpkg-deb", "--field", package, "Depends")))
        self.assertLessEqual({"libc", "libdw", "libelf", "libatomic", "libcapstone"}, needs)
        self.call("dpkg-deb", "--extract", package, "root")
        prefix = self.folder / "root/usr"
        self.call(prefix / "bin/plait", "c++", "-std=c++17", SUBJECTS, "-o", "buffer")
        self.folder.chmod(0o755)
        nobody = ("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups") if os.geteuid() == 0 else ()
        self.assert_finds_the_deadlock(prefix, *nobody)
        # This strategy has no slower way, so it shows that the fast reset needs no privilege.
        self.assertIn("Verified", self.call(*nobody, prefix / "bin/plait", "run", "--strategy=states", "./buffer",
                                            "branches"))

    def test_the_tarball_works_anywhere_and_its_pkg_config_flags_suit_both_compilers(self):
        prefix = self.folder / "any where"
        prefix.mkdir()
        self.call("tar", "-xf", self.pack("TGZ", "plait-*.tar.gz"), "-C", prefix, "--strip-components=1")
        [description] = prefix.glob("**/plait.pc")
        flags = shlex.split(self.call("pkg-config", "--cflags", "--libs", "plait", PKG_CONFIG_PATH=description.parent))
        for compiler in ("gcc", "clang-19"):
            self.call(compiler, "-Wall", "-Werror", HERE / "programs/counter.c", *flags, "-o", "counter")
            self.assertTrue(self.result(prefix / "bin/plait", "run", "./counter", status=1)["hooks"])
        self.call("g++", "-std=c++17", SUBJECTS, *flags, "-o", "buffer")
        self.assert_finds_the_deadlock(prefix)


class FromSource(Consumer):
    def test_add_subdirectory_with_clang_and_its_sanitizers(self):
        self.assert_project_finds_its_bugs("-DWAY=add_subdirectory", f"-DORIGIN={CHECKOUT}",
                                           "-DCMAKE_CXX_COMPILER=clang++-22",
                                           "-DFLAGS=-fsanitize=address,undefined;-fprofile-instr-generate")

    def test_fetch_content(self):
        commit = self.call("git", "-C", CHECKOUT, "rev-parse", "HEAD").strip()
        self.assert_project_finds_its_bugs("-DWAY=FetchContent", f"-DORIGIN={CHECKOUT}", f"-DCOMMIT={commit}")
