#include "shims/strings.hpp"

#include <array>
#include <cctype>
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <span>

#include "model/plain_access.hpp"
#include "shims/node_functions.hpp"
#include "shims/shim.hpp"
#include "shims/string_members.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the names are given.
extern "C" {
void* __tsan_memmove(void* to, const void* from, std::size_t size);
void* __tsan_memset(void* to, int byte, std::size_t size);
int __vsnprintf_chk(char* to, std::size_t most, int level, std::size_t capacity, const char* format,
                    va_list values);
int __vsprintf_chk(char* to, int level, std::size_t capacity, const char* format, va_list values);
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace plait {
namespace {

// It has a frame of its own, so that it has left the runtime before the function itself runs, and may throw.
[[gnu::noinline]] void tell(const Extents& extents, void* site) {
  __builtin_unwind_init();
  Execution& execution = Execution::current();
  const Entry entry(execution.self(), __builtin_frame_address(0), site);
  for (const auto& [address, size, is_written] : extents) {
    if (size == 0) continue;
    if (size == sizeof(Word) && !is_written && !execution.has_many_threads() &&
        plain_access_quickly<sizeof(Word), 0>(execution, address, address_of(site)))
      continue;
    plain_access(execution, execution.self(), address, size, is_written ? Use::kWrite : 0);
  }
}

// What the C library's functions touch. Each stops where the function may, as a byte too many is a false
// race.

const char* text(Word address) { return pointer_to<const char>(address); }
std::size_t length(Word address, std::size_t most = SIZE_MAX) { return strnlen(text(address), most); }
Extent whole(Word address, std::size_t most = SIZE_MAX) {
  return {address, std::min(length(address, most) + 1, most)};
}
Extent up_to(Extent all, const void* found, std::size_t size = 1) {
  return found != nullptr ? Extent{all.address, address_of(found) + size - all.address} : all;
}

template <bool kIgnoresCase>
Extents compared(Word one, Word other, std::size_t most) {
  const auto fold = [](unsigned char letter) { return kIgnoresCase ? std::tolower(letter) : letter; };
  std::size_t size = 0;
  for (bool goes_on = true; goes_on && size < most; ++size)
    goes_on = text(one)[size] != '\0' && fold(text(one)[size]) == fold(text(other)[size]);
  return {{{one, size}, {other, size}}};
}

Extents appended(Word to, Word from, std::size_t most) {
  return {whole(from, most), {to, length(to)}, written(to + length(to), length(from, most) + 1)};
}

constexpr LibraryFunction kFunctions[] = {
    {" memcpy memmove mempcpy ",
     [](const Arguments& a) { return Extents{{{a[1], a[2]}, written(a[0], a[2])}}; }},
    {" memset ", [](const Arguments& a) { return Extents{written(a[0], a[2])}; }},
    {" bzero explicit_bzero ", [](const Arguments& a) { return Extents{written(a[0], a[1])}; }},
    {" memcmp bcmp ", [](const Arguments& a) { return Extents{{{a[0], a[2]}, {a[1], a[2]}}}; }},
    {" memchr ",
     [](const Arguments& a) {
       return Extents{up_to({a[0], a[2]}, std::memchr(text(a[0]), static_cast<int>(a[1]), a[2]))};
     }},
    {" strlen strdup strrchr ", [](const Arguments& a) { return Extents{whole(a[0])}; }},
    {" strnlen strndup ", [](const Arguments& a) { return Extents{whole(a[0], a[1])}; }},
    {" strcpy stpcpy ",
     [](const Arguments& a) { return Extents{whole(a[1]), written(a[0], length(a[1]) + 1)}; }},
    {" strncpy stpncpy ", [](const Arguments& a) { return Extents{whole(a[1], a[2]), written(a[0], a[2])}; }},
    {" strcat ", [](const Arguments& a) { return appended(a[0], a[1], SIZE_MAX); }},
    {" strncat ", [](const Arguments& a) { return appended(a[0], a[1], a[2]); }},
    {" strcmp ", [](const Arguments& a) { return compared<false>(a[0], a[1], SIZE_MAX); }},
    {" strncmp ", [](const Arguments& a) { return compared<false>(a[0], a[1], a[2]); }},
    {" strcasecmp ", [](const Arguments& a) { return compared<true>(a[0], a[1], SIZE_MAX); }},
    {" strncasecmp ", [](const Arguments& a) { return compared<true>(a[0], a[1], a[2]); }},
    {" strchr strchrnul ",
     [](const Arguments& a) {
       return Extents{up_to({a[0]}, strchrnul(text(a[0]), static_cast<int>(a[1])))};
     }},
    {" strstr ",
     [](const Arguments& a) {
       const char* found = std::strstr(text(a[0]), text(a[1]));
       return Extents{found != nullptr ? up_to({a[0]}, found, length(a[1])) : whole(a[0]), whole(a[1])};
     }},
};

// A rerouted function. Each has a gate, which says which one is meant and jumps to the code that they share.
struct Route {
  Word original = 0;
  const LibraryFunction* function = nullptr;
  StringMember member;

  [[nodiscard]] Extents touches(const Arguments& arguments) const {
    if (function != nullptr) return function->touches(arguments);
    const auto head = [&](StringMember::Operand operand) {
      return Extent{arguments[operand.argument], member.head_size, operand.is_written};
    };
    return {member.second ? head(*member.second) : Extent{}, head(member.first)};
  }
};

// More than one C++ library and the C library export.
constexpr std::size_t kMostRoutes = 320;
constinit std::array<Route, kMostRoutes> routes;
const Route* route_taken = nullptr;  // by a fiber: a real thread beside it must not use this

struct Result {
  Word low;
  Word high;
};

[[gnu::noinline]] Result pass(Word a, Word b, Word c, Word d, Word e, Word f) {
  const Route& route = *route_taken;
  tell(route.touches({a, b, c, d, e, f}), __builtin_return_address(0));
  return reinterpret_cast<decltype(&pass)>(route.original)(a, b, c, d, e, f);
}

// The optimiser makes a jump of this last call, so `pass` sees the program as its caller.
template <std::size_t kNumber>
Result gate(Word a, Word b, Word c, Word d, Word e, Word f) {
  if (running == nullptr)
    return reinterpret_cast<decltype(&pass)>(routes[kNumber].original)(a, b, c, d, e, f);
  route_taken = &routes[kNumber];
  return pass(a, b, c, d, e, f);
}

constexpr auto kGates = []<std::size_t... kNumbers>(std::index_sequence<kNumbers...> /*all*/) {
  return std::array<decltype(&pass), kMostRoutes>{&gate<kNumbers>...};
}(std::make_index_sequence<kMostRoutes>());

Word gate_for(const Route& route) {
  auto* const place = std::ranges::find_if(routes, [&](const Route& known) {
    return known.original == 0 || (known.original == route.original && known.function == route.function);
  });
  if (place == routes.end()) return 0;
  *place = route;
  return reinterpret_cast<Word>(kGates[place - routes.begin()]);
}

Word gate_among(std::span<const LibraryFunction> functions, std::string_view name, Word original) {
  const std::string spaced = std::string(" ").append(name).append(" ");
  const auto known =
      std::ranges::find_if(functions, [&](const LibraryFunction& one) { return one.names.contains(spaced); });
  return known != functions.end() ? gate_for({original, &*known}) : 0;
}

// Like a string, it is returned in memory that the caller provides.
struct InMemory {
  InMemory(const InMemory&);
};
Route substr_route;

InMemory checked_substr(Word string, Word from, Word count) {
  if (running != nullptr) tell(substr_route.touches({string}), __builtin_return_address(0));
  return reinterpret_cast<decltype(&checked_substr)>(substr_route.original)(string, from, count);
}

// How much a format gives is known only afterwards.
[[gnu::always_inline]] inline int printed(char* to, std::size_t most, int size) {
  if (running != nullptr && size >= 0)
    tell({written(address_of(to), std::min<std::size_t>(most, size + std::size_t{1}))},
         __builtin_return_address(0));
  return size;
}

#define PLAIT_PRINTER(name, with_list, most, parameters, arguments)                    \
  int checked_##with_list(PLAIT_LIST parameters, const char* format, va_list values) { \
    return printed(to, most, with_list(PLAIT_LIST arguments, format, values));         \
  }                                                                                    \
  int checked_##name(PLAIT_LIST parameters, const char* format, ...) {                 \
    va_list values;                                                                    \
    va_start(values, format);                                                          \
    const int size = with_list(PLAIT_LIST arguments, format, values);                  \
    va_end(values);                                                                    \
    return printed(to, most, size);                                                    \
  }

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): after the C library's names.
PLAIT_PRINTER(sprintf, vsprintf, SIZE_MAX, (char* to), (to))
PLAIT_PRINTER(snprintf, vsnprintf, most, (char* to, std::size_t most), (to, most))
PLAIT_PRINTER(__sprintf_chk, __vsprintf_chk, SIZE_MAX, (char* to, int level, std::size_t capacity),
              (to, level, capacity))
PLAIT_PRINTER(__snprintf_chk, __vsnprintf_chk, most,
              (char* to, std::size_t most, int level, std::size_t capacity), (to, most, level, capacity))
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

Word replacement_of(std::string_view function) {
#define PLAIT_REPLACED(name, by) std::pair<std::string_view, Word>(#name, reinterpret_cast<Word>(by))
#define PLAIT_CHECKED(name) PLAIT_REPLACED(name, checked_##name)
  for (const auto& [name, replacement] :
       {PLAIT_REPLACED(memcpy, __tsan_memmove), PLAIT_REPLACED(memmove, __tsan_memmove),
        PLAIT_REPLACED(memset, __tsan_memset), PLAIT_CHECKED(sprintf), PLAIT_CHECKED(vsprintf),
        PLAIT_CHECKED(snprintf), PLAIT_CHECKED(vsnprintf), PLAIT_CHECKED(__sprintf_chk),
        PLAIT_CHECKED(__vsprintf_chk), PLAIT_CHECKED(__snprintf_chk), PLAIT_CHECKED(__vsnprintf_chk)}) {
    if (name == function) return replacement;
  }
  return 0;
}

}  // namespace

std::uintptr_t checked_version_of(std::string_view function, std::uintptr_t original) {
  if (function.starts_with("_Z")) {
    const std::optional<StringMember> member = StringMember::named(function);
    if (!member) return gate_among(nodes::kFunctions, function, original);
    if (!member->returns_string) return gate_for({original, nullptr, *member});
    substr_route = {original, nullptr, *member};
    return reinterpret_cast<Word>(checked_substr);
  }
  if (const Word replacement = replacement_of(function)) return replacement;
  if (function.starts_with("__") && function.ends_with("_chk"))
    function = function.substr(2, function.size() - 6);
  return gate_among(kFunctions, function, original);
}

}  // namespace plait
