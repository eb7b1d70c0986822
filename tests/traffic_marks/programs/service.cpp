// service SCENARIO [VARIANT]. A variant stands for a changed build. Each real call adds a line to real.txt.
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstring>
#include <fstream>
#include <functional>
#include <map>
#include <plait/traffic.hpp>
#include <thread>
#include <unordered_map>
#include <unordered_set>

namespace traffic = plait::traffic;

namespace {

struct Login {
  std::string user;
  std::string password;
  long time = 0;
};
PLAIT_FIELDS(Login, user, password, time);

struct Undeclared : std::runtime_error {
  using runtime_error::runtime_error;
};

std::string variant;
std::atomic<int> real_calls;

template <class... Arguments>
int outside(std::string_view uri, const Arguments&... arguments) {
  return traffic::call(
      uri,
      [] {
        std::ofstream("real.txt", std::ios::app) << "call\n";
        return ++real_calls;
      },
      arguments...);
}

std::vector<int> lookup(int key) {
  return traffic::entry(
      "app://lookup",
      [&]() -> std::vector<int> {
        const int first = outside("db://get", key, std::string("row"));
        if (variant == "crash" && key == 1) std::abort();
        if (variant == "exit" && key == 1) std::exit(0);
        if (variant == "skip") return {first, first + 1};
        if (variant == "retype") return {first, outside("db://get", long{key}, std::string("row"))};
        if (variant == "throw") throw std::logic_error("new");
        try {
          if (variant == "again") outside("db://get", key, std::string("row"));
          return {first, outside("db://get", key, std::string(variant == "swallow" ? "rows" : "row")) +
                             (variant == "result" ? 7 : 0)};
        } catch (...) {
          return {first, first + 1};
        }
      },
      key);
}

void lookups() {
  outside(variant == "start" ? "config://write" : "config://read");
  for (int key = 0; key < (variant == "fewer" ? 2 : 3); ++key) lookup(variant == "other" ? key * 5 : key);
  if (std::string_view(program_invocation_short_name) == "crashes_at_exit") std::abort();
  if (std::string_view(program_invocation_short_name) == "fails_at_exit") std::exit(3);
}

void played() {
  traffic::Player player;
  if (variant == "misfit") {
    player.on("app://lookup", [](const std::string& /*key*/) {});
  } else {
    player.on("app://lookup", lookup);
  }
  const traffic::Replayed replayed =
      variant == "together" ? player.play_together({2, 1, 0, 0}) : player.play_all();
  std::printf("%zu played, %zu differ\n", replayed.entries, replayed.differing);
}

void threads() {
  std::function<void()> queued;
  traffic::entry("app://fan", [&] {
    std::thread([] { std::thread([] { outside("db://grandchild"); }).join(); }).join();
    queued = traffic::carry([] { outside("db://carried"); });
    traffic::call("db://outer", [] { outside("db://inner"); });
    traffic::entry("app://nested", [] { outside("db://nested"); });
  });
  if (variant != "forget") std::thread(queued).join();
}

void secrets() {
  if (variant == "hook") {
    traffic::redact([](traffic::Field& field) {
      if (field.name() == "password") field.redact();
    });
  }
  for (const char* user : {"ann", "bob"}) {
    const Login login{user, std::string("hunter2-") + user};
    try {
      traffic::entry(
          "app://login",
          [&] {
            outside("db://check", "PASS " + login.password, std::map<std::string, int>{{login.password, 1}});
            throw std::runtime_error("wrong: " + login.password);
          },
          login);
    } catch (const std::runtime_error&) {
      continue;
    }
  }
}

void inner_secrets() { traffic::entry("app://front", secrets); }

void writes() {
  traffic::entry("app://pay", [] {
    if (variant == "swap") outside("db://commit");
    outside("db://run", std::string("set key='sesame'") + (variant == "widen" ? ", role='admin'" : ""));
    if (variant != "swap") outside("db://commit");
  });
}

void users() {
  const auto look_up = [](const std::string& user) {
    if (traffic::call("db://size", [&] { return user.size(); }, user) != user.size()) std::abort();
  };
  std::thread other(look_up, "carol");
  look_up("anne");
  other.join();
}

void one_user() {
  int ids[2] = {};
  const auto draw = [&](int thread) { ids[thread] = outside("db://next", std::string("sesame")); };
  std::thread other(draw, 0);
  draw(1);
  other.join();
  if (variant == "ordered" && ids[0] > ids[1]) std::abort();
}

void many_secrets() {
  traffic::entry("app://accounts", [] {
    const auto logins = traffic::call("db://logins?key=sesame", [] {
      std::vector<Login> all(3000);
      for (std::size_t i = 0; i < all.size(); ++i) all[i].password = "hunter" + std::to_string(i);
      return all;
    });
    outside("db://log", "sesame opens " + logins.back().password + logins[7].password + ", hunted");
  });
}

using Shelves = std::unordered_map<std::string, std::unordered_set<int>>;

std::string list_of(const Shelves& shelves) {
  std::string text;
  for (const auto& [name, items] : shelves) {
    text += name;
    for (const int item : items) text += " " + std::to_string(item);
  }
  return text;
}

void stocktake(const Shelves& given) {
  traffic::entry(
      "app://stocktake",
      [&] {
        Shelves found = traffic::call("db://shelves", [&] { return given; });
        found["new"] = {1};
        return list_of(given) + list_of(found);
      },
      given);
}

void hashed() {
  if (variant == "played") {
    traffic::Player().on("app://stocktake", stocktake).play_all();
    return;
  }
  Shelves shelves;
  for (int item = 0; item < 300; ++item) {
    shelves["shelf" + std::to_string(item * item % 61)].insert(item * 37 % 101);
    if (item == 150) shelves.reserve(500);
    if (item % 60 == 0) stocktake(shelves);
  }
}

void changing() {
  if (variant == "normalise") {
    traffic::normalise([](traffic::ComparedField& field) {
      if (field.name() == "time") field.ignore();
      if (field.path() == "result") field.sort();
      if (field.text().substr(0, 3) == "id-") field.set("id");
    });
  }
  const int run = traffic::replaying() ? 2 : 1;
  const Login login{"ann", "", run};
  traffic::entry(
      "app://stamp",
      [&] {
        outside("db://log", login, "id-" + std::to_string(run));
        return std::vector<int>{run, 3 - run};
      },
      login);
}

void production() {
  if (variant == "by-uri")
    traffic::sample([](std::string_view uri) { return uri == "app://lookup" ? 0 : 1; });
  const traffic::Recording recording("own.jsonl", variant == "sample" ? 0.25 : 1,
                                     variant == "bad-rules" ? "missing.rules" : "");
  for (int key = 0; key < (variant == "sample" || variant == "many" ? 400 : 3); ++key) lookup(key);
  traffic::entry("app://last", [] {});
  std::printf("problem: %s\n", recording.problem().c_str());
}

void forks() {
  traffic::entry("app://fork", [] {
    outside("db://before");
    if (fork() == 0) {
      outside("db://child");
      std::exit(0);
    }
    wait(nullptr);
  });
}

void undeclared() {
  try {
    traffic::call("db://fail", [] { throw Undeclared("odd"); });
  } catch (const Undeclared&) {
    std::puts("caught");
  }
}

}  // namespace

int main(int count, char** arguments) {
  variant = count > 2 ? arguments[2] : "";
  const std::map<std::string, void (*)()> scenarios{{"lookups", lookups},
                                                    {"played", played},
                                                    {"threads", threads},
                                                    {"secrets", secrets},
                                                    {"inner_secrets", inner_secrets},
                                                    {"changing", changing},
                                                    {"production", production},
                                                    {"forks", forks},
                                                    {"hashed", hashed},
                                                    {"many_secrets", many_secrets},
                                                    {"undeclared", undeclared},
                                                    {"writes", writes},
                                                    {"users", users},
                                                    {"one_user", one_user}};
  scenarios.at(arguments[1])();
}
