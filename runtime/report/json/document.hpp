// The JSON library, set up so that no text of the user's can make it throw.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

namespace plait {

using Json = nlohmann::ordered_json;

inline std::string serialize(const Json& document, int indent = -1) {
  return document.dump(indent, ' ', false, Json::error_handler_t::replace);
}

template <class Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

}  // namespace plait
