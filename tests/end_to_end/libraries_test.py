"""Code without hooks beside code with them: it gets neither a false alarm nor a false proof."""
from harness import BUILD, HERE, PLAIT, EndToEnd, place_of

LIBRARY = HERE / "programs/flag_library.cpp"
USER = HERE / "programs/library_user.cpp"
CALLS = HERE / "programs/standard_calls.cpp"
SHARED = ("-O2", "-g", "-shared", "-fPIC", "-Wl,-Bsymbolic-functions")


class Libraries(EndToEnd):
    def explore(self, *words, strategy="auto", status=0):
        return self.result(PLAIT, "run", "--executions=300", "--strategy", strategy, "--", *words, status=status)

    def assert_races(self, *words):
        found = self.explore(*words, status=1)
        self.assertEqual(found["failure"]["kind"], "data-race", found["printed"])
        self.assert_command_replays(found)
        return found

    def build_user(self, *flags):
        self.call("c++", *SHARED, LIBRARY, "-o", "libflag.so")
        self.call(PLAIT, "c++", "-O2", "-g", *flags, USER, "./libflag.so", "-o", "user")

    def test_a_library_orders_threads_however_it_is_called(self):
        self.build_user("-fno-plt")
        self.call("cp", "libflag.so", "libloaded.so")
        for route in ("linked", "virtual", "./libloaded.so"):
            with self.subTest(route):
                for scene in ("plain", "relaxed", "no-weak-atomics"):
                    self.assertEqual(self.explore("./user", route, scene)["verdict"], "passed")
                self.assert_races("./user", route, "too-weak")
        self.assertEqual(self.explore("./user", "virtual", "irreversible")["verdict"], "passed")
        self.assertEqual(self.explore("./user", "virtual", "seldom")["verdict"], "passed")
        self.assertEqual(self.explore("./user", "virtual", "never")["verdict"], "verified")
        for strategy in ("dfs", "states"):
            for scene in ("plain", "seldom", "never"):
                with self.subTest(strategy=strategy, scene=scene):
                    proof = self.explore("./user", "virtual", scene, strategy=strategy)
                    self.assertEqual(proof["verdict"], "verified")
                    for caveat in ("precompiled libraries were not interrupted", "libflag.so had no hooks"):
                        self.assertEqual(caveat in proof["printed"], scene != "never")

    def test_a_library_that_an_execution_loads_is_checked_like_a_linked_one(self):
        self.build_user()
        self.call(PLAIT, "c++", *SHARED, LIBRARY, "-o", "libhooked.so")
        found = self.assert_races("./user", "./libhooked.so", "visits")
        self.assertIn(place_of("the visit", LIBRARY.name), found["printed"])
        self.assertEqual(self.explore("./user", "./libhooked.so", "plain")["verdict"], "verified")

        self.explore("./user", "linked", "modules")
        refused = self.explore("./user", "./libhooked.so", "loads", status=2)
        self.assertIn("waits for the dynamic loader", refused["error"])

    def test_code_without_hooks_in_the_executable_is_named(self):
        self.call("c++", "-O2", "-c", LIBRARY)
        self.call(PLAIT, "c++", "-O2", USER, "flag_library.o", "-o", "user")
        self.assertIn("flag_library.cpp had no hooks", self.explore("./user", "linked", "plain")["printed"])

        self.call(PLAIT, "c++", *SHARED, LIBRARY, "-o", "libhooked.so")
        self.call("c++", "-O2", USER, "./libhooked.so", f"-Wl,-rpath-link,{BUILD}/lib", "-o", "user")
        result = self.explore("./user", "linked", "plain")
        self.assertEqual(result["verdict"], "passed")
        self.assertIn("library_user.cpp had no hooks", result["printed"])

    def test_builtins_that_gcc_would_expand_are_checked(self):
        for level in ("-O2", "-Os"):
            self.call(PLAIT, "c++", "-std=c++20", "-g", level, "-D_FORTIFY_SOURCE=2", CALLS, "-o", "calls")
            for first in ("fill", "equal", "memset", "strcpy"):
                with self.subTest(level=level, first=first):
                    self.assert_races("./calls", first, "memset")
            for pair in (("fill", "other"), ("equal", "equal"), ("narrow", "narrow")):
                self.assertEqual(self.explore("./calls", *pair)["verdict"], "verified")

    def test_a_wait_on_an_atomic_orders_only_what_is_released(self):
        for flags in (["-O0", "-static-libgcc"], ["-O2", "-fno-plt"]):
            with self.subTest(flags):
                self.call(PLAIT, "c++", "-std=c++20", "-g", *flags, CALLS, "-o", "calls")
                self.explore("./calls", "wait", "release")
                self.assert_races("./calls", "wait", "too-weak")

    def test_atomics_that_no_file_accounts_for_prevent_a_proof(self):
        for compiler, flags, pair, place in (
                ("clang++-19", [], ("add", "add"), "An atomic in work"),
                ("g++", ["-static-libstdc++", "-s"], ("wait", "release"), "Some code in the executable")):
            with self.subTest(compiler):
                self.call(PLAIT, "c++", "-std=c++20", "-O2", *flags, CALLS, "-o", "calls", CXX=compiler)
                result = self.explore("./calls", *pair)
                self.assertEqual(result["verdict"], "passed")
                self.assertIn(f"{place} had no hooks", result["printed"])
