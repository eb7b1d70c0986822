#include "report/symbols/origin.hpp"

#include <algorithm>
#include <initializer_list>

#include "support/sanitizers.hpp"
#include "support/text.hpp"

namespace plait {
namespace {

using Parts = std::initializer_list<std::string_view>;

bool contains_any(std::string_view text, Parts parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return text.contains(part); });
}

Origin library_named_by(std::string_view text, std::string_view end) {
  return {Owner::library, std::string(text.substr(0, text.find_first_of(end)))};
}

}  // namespace

Origin origin_of_module(std::string_view path) {
  std::string_view file = base_name(path);
  if (file.starts_with("libplait.so") || file.starts_with("libplait_traffic.so")) return {Owner::plait};
  if (starts_with_any(
          file, {"ld-linux", "libc.so", "libm.so", "libpthread.so", "libstdc++.so", "libc++", "libgcc_s.so",
                 "libunwind.so", "libatomic.so", "libgtest", "libgmock", "libboost_context", "["}) ||
      is_sanitizer_library(file)) {
    return {Owner::standard};
  }
  if (starts_with_any(path, {"/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/", "/usr/local/lib/"})) {
    return library_named_by(file, ".");
  }
  return {};
}

Origin origin_of_source(std::string_view path) {
  if (contains_any(path, {"/include/plait/"})) return {Owner::plait};
  if (contains_any(path, {"/include/c++/", "/lib/gcc/", "/lib/clang/", "/include/gtest/", "/include/gmock/",
                          "/libsanitizer/", "/compiler-rt/lib/", "/googletest/src/", "/googlemock/src/"})) {
    return {Owner::standard};
  }
  for (std::string_view root : {"/usr/include/", "/usr/local/include/"}) {
    if (!path.starts_with(root)) continue;
    std::string_view rest = path.substr(root.size());
    if (contains_any(path, {"/bits/", "/sys/"})) return {Owner::standard};
    return library_named_by(rest, "/.");
  }
  constexpr std::string_view kFetched = "/_deps/";  // CMake's FetchContent
  if (std::size_t at = path.rfind(kFetched); at != path.npos) {
    std::string_view rest = path.substr(at + kFetched.size());
    return library_named_by(rest.substr(0, rest.find("-src/")), "/");
  }
  return {};
}

Origin origin_of_function(std::string_view name) {
  if (name.starts_with("plait::")) return {Owner::plait};
  // Clang links its sanitizers into the executable.
  if (name.starts_with("handle") && name.ends_with("Impl")) return {Owner::standard};
  // Every fiber's stack ends in make_fcontext, wherever Boost.Context is linked.
  if (name == "_start" || name == "make_fcontext" ||
      starts_with_any(name, {"std::", "testing::", "__", "execute_native_thread", "asan_thread_start",
                             "operator new", "operator delete"})) {
    return {Owner::standard};
  }
  return {};
}

std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

}  // namespace plait
