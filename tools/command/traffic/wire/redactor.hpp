// Takes secrets out of a stream that comes in chunks, so that one which spans two chunks is found too.
#pragma once

#include <map>
#include <set>
#include <string>

#include "traffic/recording/rule_set.hpp"

namespace plait {

// The rules of one recording, and what its streams have shown of them.
struct Redaction {
  void inspect(const std::string& uri, std::string_view bytes, std::size_t from);

  recording::RuleSet rules;
  std::set<std::string> idle = rules.places_of_redactions();
  std::set<std::string> compressed;  // the streams in which rules could not see everything
  std::map<std::set<std::uint64_t>, std::size_t> numbers;  // of the secrets in a piece
};

class Redactor {
 public:
  // A reply keeps its length, since the program that reads it in replay may have been told that.
  Redactor(Redaction& redaction, std::string uri, bool keeps_length)
      : redaction_(redaction), rules_(redaction.rules), uri_(std::move(uri)), keeps_length_(keeps_length) {}

  // Both return what may be written now.
  std::string pass(std::string_view bytes);
  std::string flush();
  // The same for equal secrets, or 0 if the piece that was last returned had none.
  std::size_t take_number_of_secrets();

 private:
  Redaction& redaction_;
  const recording::RuleSet& rules_;
  std::string uri_;
  bool keeps_length_;
  std::string text_;
  std::size_t from_ = 0;             // where in it a secret may begin
  std::size_t released_ = 0;         // of that text
  std::set<std::uint64_t> secrets_;  // their hashes, in that piece
};

}  // namespace plait
