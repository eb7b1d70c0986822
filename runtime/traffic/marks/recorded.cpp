#include "traffic/marks/recorded.hpp"

#include <fmt/core.h>

#include "traffic/recording/comparison.hpp"

namespace plait::marks {
namespace {

void check_exception(const recording::Record& record, Json& exception) {
  if (!exception.is_object() || !exception["type"].is_string())
    record.reject(R"("exception" must have a "type")");
  for (const auto& [name, member] : exception.items()) {
    if (name != "value" && !member.is_string())
      record.reject(fmt::format("exception.{} must be a string", name));
  }
}

}  // namespace

std::optional<Recorded> Recorded::from(recording::Record& record) {
  if (record.type != kEntryType && record.type != kCallType) return std::nullopt;
  Recorded mark{record.type == kEntryType, record.integer("entry"), record.bytes("uri"),
                record.bytes("signature")};
  if (!record.field("arguments").is_array()) record.reject(R"("arguments" must be a list)");
  if (mark.is_entry && mark.id == kOutside) record.reject("an entry cannot have the id 0");
  Json& fields = record.fields;
  mark.arguments = std::move(fields["arguments"]);
  const bool threw = fields.contains(root_of_outcome(true));
  if (const auto outcome = fields.find(root_of_outcome(threw)); outcome != fields.end()) {
    mark.ending = threw ? Ending::threw : Ending::returned;
    mark.outcome = std::move(*outcome);
  } else if (!mark.is_entry) {
    record.reject(R"(a call needs a "result" or an "exception")");
  }
  if (threw) check_exception(record, mark.outcome);
  mark.order = std::move(fields["order"]);
  mark.aside = fields.contains("aside");
  mark.position = record.position;
  return mark;
}

bool names_member(std::string_view signature, std::string_view key) {
  const auto follows = [&](char before) { return signature.contains(fmt::format("{}{}:", before, key)); };
  return follows('{') || follows(',');
}

std::string describe_call(std::string_view uri, const Json& arguments) {
  std::string text = recording::printable(uri) + "(";
  for (const Json& argument : arguments)
    text.append(text.ends_with('(') ? "" : ", ").append(recording::abbreviate(argument, 70));
  return text + ")";
}

std::string describe_outcome(bool threw, const Json& outcome) {
  if (!threw) return "returns " + recording::abbreviate(outcome);
  if (!outcome.is_object()) return "throws";
  const auto message = outcome.find("message");
  return fmt::format("throws {}{}", recording::printable(outcome.value("type", "")),
                     message != outcome.end() ? ": " + recording::abbreviate(*message) : "");
}

std::string without_ids(std::string_view uri) {
  const std::size_t scheme = uri.find("://");
  std::size_t at =
      std::min(uri.find_first_of("/?", scheme == std::string_view::npos ? 0 : scheme + 3), uri.size());
  std::string general(uri.substr(0, at));
  while (at < uri.size()) {
    general += uri[at++];
    const std::string_view part = uri.substr(at, uri.find_first_of("/?&=", at) - at);
    general += part.find_first_of("0123456789") == std::string_view::npos ? part : "*";
    at += part.size();
  }
  return recording::printable(general);
}

}  // namespace plait::marks
