"""Plait as a dependency of a project outside the checkout."""
import shutil

from harness import BUILD, HERE, EndToEnd

CHECKOUT = HERE.parent.parent


class Consumer(EndToEnd):
    def assert_project_finds_its_bug(self, *definitions):
        shutil.copytree(HERE / "consumer", self.folder / "project")
        self.call("cmake", "-S", "project", "-B", "build", "-G", "Ninja", *definitions)
        self.call("cmake", "--build", "build", "--target", "tally_test")
        self.assertIn("0 tests failed out of 1", self.call("ctest", "--test-dir", "build", "-R", "Careful"))
        found = self.result("build/tally_test", "--gtest_filter=*Careless", status=1)
        self.assertEqual(found["failure"]["kind"], "assertion")


class Installed(Consumer):
    def setUp(self):
        super().setUp()
        self.call("cmake", "--install", BUILD, "--prefix", self.folder / "first")
        self.prefix = (self.folder / "first").rename(self.folder / "moved prefix")

    def test_find_package_works_from_a_moved_prefix(self):
        self.assert_project_finds_its_bug("-DWAY=find_package", f"-DCMAKE_PREFIX_PATH={self.prefix}")

    def test_the_command_works_from_a_moved_prefix(self):
        plait = self.prefix / "bin/plait"
        self.call(plait, "cc", HERE / "programs/counter.c", "-o", "counter")
        self.assertIn(str(self.prefix), self.call("ldd", "counter"))
        self.assert_command_replays(self.result(plait, "run", "./counter", status=1))


class FromSource(Consumer):
    def test_add_subdirectory_with_clang(self):
        self.assert_project_finds_its_bug("-DWAY=add_subdirectory", f"-DORIGIN={CHECKOUT}",
                                          "-DCMAKE_CXX_COMPILER=clang++-19")

    def test_fetch_content(self):
        commit = self.call("git", "-C", CHECKOUT, "rev-parse", "HEAD").strip()
        self.assert_project_finds_its_bug("-DWAY=FetchContent", f"-DORIGIN={CHECKOUT}", f"-DCOMMIT={commit}")
