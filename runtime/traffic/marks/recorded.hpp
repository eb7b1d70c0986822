// An entry or a call as a recording holds it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "traffic/marks/tape.hpp"
#include "traffic/recording/reader.hpp"

namespace plait::marks {

inline constexpr std::string_view kEntryType = "entry";
inline constexpr std::string_view kCallType = "call";
// The id of the calls that belong to no entry.
inline constexpr std::int64_t kOutside = 0;

struct Recorded {
  enum class Ending : std::uint8_t { returned, threw, unfinished };

  // Nothing for a record of another type. Throws Error, with the line, for a malformed one.
  static std::optional<Recorded> from(recording::Record& record);

  [[nodiscard]] std::string_view parameters() const {
    return std::string_view(signature).substr(0, signature.find("->"));
  }

  bool is_entry = false;
  std::int64_t id = kOutside;  // of the entry
  std::string uri;
  std::string signature;
  Json arguments;
  Ending ending = Ending::unfinished;
  Json outcome;
  Json order;          // of what is replayed: the arguments of an entry, or the outcome of a call
  bool aside = false;  // made by another thread than the entry's own, perhaps after the entry had ended
  recording::Position position;
};

// The first step of the paths into an outcome, and its field in a record.
constexpr std::string_view root_of_outcome(bool threw) { return threw ? "exception" : "result"; }

// Whether a key is the name of a struct's member, and not a key of a map.
bool names_member(std::string_view signature, std::string_view key);

// As in db://get("bolt",2).
std::string describe_call(std::string_view uri, const Json& arguments);
// As in `returns 5` or `throws std::out_of_range: "no such row"`.
std::string describe_outcome(bool threw, const Json& outcome);
// A URI with * for each part of its path or query that holds a digit, which is taken for an id.
std::string without_ids(std::string_view uri);

}  // namespace plait::marks
