#include "report/symbols/function_names.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>

namespace plait {
namespace {

// Where the operator's own sign ends, if `name` starts with one: its brackets do not nest.
std::size_t operator_length(std::string_view name) {
  constexpr std::string_view kKeyword = "operator";
  if (name.front() != kKeyword.front() || !name.starts_with(kKeyword)) return 0;
  if (name.substr(kKeyword.size()).starts_with("()")) return kKeyword.size() + 2;
  return std::min(name.find_first_not_of("<>=-", kKeyword.size()), name.size());
}

std::string without_brackets(std::string_view name, std::string_view opening, std::string_view closing) {
  std::string kept;
  int depth = 0;
  while (!name.empty()) {
    std::size_t length = operator_length(name);
    bool closes = false;
    if (length == 0) {
      length = 1;
      if (std::ranges::contains(opening, name.front())) ++depth;
      closes = depth > 0 && std::ranges::contains(closing, name.front());
    }
    if (depth == 0) kept += name.substr(0, length);
    if (closes) --depth;
    name.remove_prefix(length);
  }
  return kept;
}

void erase_all(std::string& text, std::string_view part) {
  for (std::size_t at = text.find(part); at != text.npos; at = text.find(part, at))
    text.erase(at, part.size());
}

// GCC calls a closure "{lambda(int)#1}", and Clang "$_0".
std::size_t find_closure(std::string_view name) {
  return std::min(name.find("::{lambda"), name.find("::$_"));
}

// The function that holds the first closure among a template's arguments.
std::string_view closure_owner(std::string_view name) {
  name = name.substr(0, find_closure(name));
  return name.substr(name.find_last_of("<, ") + 1);
}

}  // namespace

std::string without_template_arguments(std::string_view name) { return without_brackets(name, "<", ">"); }

std::string readable_symbol(const char* symbol) {
  // Compilers and linkers add suffixes such as ".cold" and "@GLIBC_2.34".
  std::string bare(symbol, std::strcspn(symbol, ".@"));
  if (!bare.starts_with("_Z")) return bare;
  std::unique_ptr<char, decltype(&std::free)> demangled(abi::__cxa_demangle(bare.c_str(), {}, {}, {}),
                                                        std::free);
  if (demangled == nullptr) return bare;

  std::string full = demangled.get();
  erase_all(full, "(anonymous namespace)::");
  full = without_brackets(full, "([", ")]");
  for (std::string_view noise : {" const", " &&", " &"}) erase_all(full, noise);
  std::string name = without_template_arguments(full);
  // What precedes the last space is a return type, or words such as "guard variable for".
  name.erase(0, name.rfind(' ', name.find("operator")) + 1);

  // An optimiser merges a thread's lambda into the standard library's function that starts it.
  bool starts_thread = name.ends_with("_State_impl::_M_run") || name.ends_with("__thread_proxy");
  std::string_view holder = starts_thread ? full : name;
  if (find_closure(holder) == holder.npos) return name;
  return std::string(kLambdaPrefix).append(closure_owner(holder));
}

std::string without_test_class(std::string name) {
  if (!name.ends_with("_Test::plait_body") && !name.ends_with("_Test::TestBody")) return name;
  return name.erase(name.starts_with(kLambdaPrefix) ? kLambdaPrefix.size() : 0).append(kTestBody);
}

std::string_view unqualified(std::string_view name) {
  std::size_t separator = name.rfind("::");
  return separator == name.npos ? name : name.substr(separator + 2);
}

std::string_view own_name(std::string_view function) {
  std::string_view name = unqualified(function);
  bool nameless =
      function.starts_with("lambda") || function == kTestBody || name == "operator()" || name.contains("+0x");
  return nameless ? std::string_view() : name;
}

}  // namespace plait
