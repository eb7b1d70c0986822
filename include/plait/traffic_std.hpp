// Lets marks record the standard types and exceptions whose headers are too slow to include for everybody.
#pragma once

#include <any>
#include <filesystem>
#include <functional>
#include <future>
#include <ios>
#include <memory>
#include <plait/traffic.hpp>
#include <regex>
#include <variant>

namespace plait::traffic {

template <>
struct As<std::filesystem::path> {
  static std::string to(const std::filesystem::path& path) { return path.native(); }
  static std::filesystem::path from(std::string text) { return text; }
};

template <>
struct As<std::monostate> {
  static std::tuple<> to(std::monostate /*nothing*/) { return {}; }
  static std::monostate from(std::tuple<> /*nothing*/) { return {}; }
};

template <>
struct As<std::future_error> {
  static int to(const std::future_error& error) { return error.code().value(); }
  static std::future_error from(int code) { return std::future_error(static_cast<std::future_errc>(code)); }
};

template <>
struct As<std::regex_error> {
  static int to(const std::regex_error& error) { return error.code(); }
  static std::regex_error from(int code) {
    return std::regex_error(static_cast<std::regex_constants::error_type>(code));
  }
};

// Its message is built from these parts, and cannot be set.
template <>
struct As<std::filesystem::filesystem_error> {
  using Stored = std::tuple<std::string, std::filesystem::path, std::filesystem::path, bool, int>;

  static Stored to(const std::filesystem::filesystem_error& error) {
    constexpr std::string_view kPrefix = "filesystem error: ";
    std::string_view what = error.what();
    if (what.substr(0, kPrefix.size()) == kPrefix) what.remove_prefix(kPrefix.size());
    return {std::string(what.substr(0, what.find(": " + error.code().message()))), error.path1(),
            error.path2(), error.code().category() == std::generic_category(), error.code().value()};
  }

  static std::filesystem::filesystem_error from(const Stored& stored) {
    const auto& [what, first, second, is_generic, number] = stored;
    const std::error_code code(number, is_generic ? std::generic_category() : std::system_category());
    if (!second.empty()) return {what, first, second, code};
    if (!first.empty()) return {what, first, code};
    return {what, code};
  }
};

}  // namespace plait::traffic

PLAIT_EXCEPTION(std::filesystem::filesystem_error);
PLAIT_EXCEPTION(std::ios_base::failure);
PLAIT_EXCEPTION(std::future_error);
PLAIT_EXCEPTION(std::regex_error);
PLAIT_EXCEPTION(std::bad_any_cast);
PLAIT_EXCEPTION(std::bad_variant_access);
PLAIT_EXCEPTION(std::bad_function_call);
PLAIT_EXCEPTION(std::bad_weak_ptr);
PLAIT_EXCEPTION(std::bad_array_new_length);
PLAIT_EXCEPTION(std::bad_typeid);
PLAIT_EXCEPTION(std::bad_exception);
