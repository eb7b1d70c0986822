// Sends a value or an exception of each kind through a marked call. In replay the real call would abort.
#include <array>
#include <chrono>
#include <climits>
#include <cmath>
#include <deque>
#include <fstream>
#include <limits>
#include <map>
#include <plait/traffic_std.hpp>
#include <set>
#include <unordered_map>
#include <unordered_set>

namespace traffic = plait::traffic;

namespace other {
struct Point {
  short x = 0;
  char label[4] = {};
  bool operator==(const Point& point) const { return x == point.x && std::string(label) == point.label; }
};
}  // namespace other
PLAIT_FIELDS(other::Point, x, label);

namespace {

enum class Colour : unsigned char { red, blue = 200 };

class Tree {
 public:
  Tree() = default;
  Tree(int value, std::vector<Tree> children) : value_(value), children_(std::move(children)) {}
  bool operator==(const Tree& tree) const { return value_ == tree.value_ && children_ == tree.children_; }

 private:
  friend PLAIT_FIELDS(Tree, value_, children_);

  int value_ = 0;
  std::vector<Tree> children_;
};

struct Refused : std::runtime_error {
  explicit Refused(int status) : runtime_error("refused with " + std::to_string(status)), code(status) {}
  int code;
};
PLAIT_FIELDS(Refused, code);
PLAIT_EXCEPTION(Refused);

int failures = 0;

void expect(bool holds, int line) {
  if (!holds) std::printf("wrong at line %d\n", line);
  failures += holds ? 0 : 1;
}

template <class T>
T round_trip(const T& value) {
  return traffic::call(
      "echo://value", [&] { return traffic::replaying() ? (std::abort(), value) : value; }, value);
}

template <class T>
void same(const T& value, int line = __builtin_LINE()) {
  expect(round_trip(value) == value, line);
}

template <class T>
void extremes(int line = __builtin_LINE()) {
  same(std::vector<std::pair<T, T>>{{std::numeric_limits<T>::lowest(), std::numeric_limits<T>::max()}}, line);
}

template <class Exception, class Body, class Check>
void rethrown(Body body, Check check, int line = __builtin_LINE()) {
  try {
    traffic::call("echo://throw", [&] { traffic::replaying() ? std::abort() : body(); }, line);
    expect(false, line);
  } catch (const Exception& exception) {
    expect(check(exception), line);
  }
}

void numbers() {
  extremes<signed char>();
  extremes<std::int64_t>();
  extremes<std::uint64_t>();
  extremes<float>();
  extremes<long double>();
  __extension__ using Wide = __int128;
  same(std::array<Wide, 3>{-(Wide{1} << 126) * 2, 0, (Wide{1} << 100) + 7});
  same(std::tuple(0.1, 5e-324, HUGE_VAL, -HUGE_VAL, true, Colour::blue));
  expect(std::isnan(round_trip(std::nan(""))) && std::signbit(round_trip(-0.0)), __LINE__);
  same(std::chrono::time_point<std::chrono::system_clock, std::chrono::seconds>(std::chrono::seconds(9)));
}

void containers() {
  const std::string bytes("a\0\xff\"\n", 5);
  same(std::map<std::string, std::string>{{bytes, bytes}, {"$bytes", "é"}, {"<redacted>", "<redacted>"}});
  same(std::tuple(std::vector<unsigned char>{0, 255}, std::vector<bool>{true, false}, std::set<int>{1, 2}));
  same(std::tuple(std::unordered_map<int, std::deque<int>>{{1, {2}}, {30, {}}},
                  std::multimap<std::string, int>{{"a", 1}, {"a", 2}}));
  same(std::vector<std::optional<std::optional<int>>>{std::nullopt, std::optional<int>(), 3});
  same(std::vector<std::variant<std::monostate, int, std::filesystem::path>>{{}, 1, "/etc"});
  same(std::pair(Tree(1, {Tree(2, {Tree()})}), other::Point{-3, "abc"}));
  expect(
      *traffic::call(
          "echo://owned", [] { return std::make_unique<int>(4); }, "literal", std::string_view("view")) == 4,
      __LINE__);
  // The order of a hashed container is no part of its value.
  const auto hashed =
      traffic::replaying() ? std::unordered_set<int>{3, 2, 1} : std::unordered_set<int>{1, 2, 3};
  traffic::call("echo://hashed", [] {}, hashed);
}

void exceptions() {
  rethrown<std::out_of_range>([] { throw std::out_of_range("row 9"); },
                              [](auto& error) { return error.what() == std::string("row 9"); });
  rethrown<std::bad_alloc>([] { throw std::bad_alloc(); }, [](auto&) { return true; });
  rethrown<int>([] { throw 42; }, [](int value) { return value == 42; });
  rethrown<std::system_error>([] { throw std::system_error(EPIPE, std::generic_category(), "send"); },
                              [](auto& error) {
                                return error.code() == std::errc::broken_pipe &&
                                       error.what() == std::string("send: Broken pipe");
                              });
  rethrown<Refused>(
      [] { throw Refused(503); },
      [](auto& error) { return error.code == 503 && error.what() == std::string("refused with 503"); });
  rethrown<std::filesystem::filesystem_error>(
      [] { static_cast<void>(std::filesystem::file_size("missing")); },
      [](auto& error) {
        return error.path1() == "missing" && error.code() == std::errc::no_such_file_or_directory;
      });
  rethrown<std::ios_base::failure>([] { std::ifstream("missing").exceptions(std::ios::failbit); },
                                   [](auto&) { return true; });
}

}  // namespace

int main() {
  traffic::entry("test://types", [] {
    numbers();
    containers();
    exceptions();
  });
  return failures;
}
