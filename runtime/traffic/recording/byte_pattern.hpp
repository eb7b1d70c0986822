// A regular expression over bytes, in PCRE2's syntax.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

struct pcre2_real_code_8;

namespace plait::recording {

struct Span {
  std::size_t begin = 0;
  std::size_t end = 0;

  auto operator<=>(const Span&) const = default;
};

class BytePattern {
 public:
  // Throws Error.
  explicit BytePattern(std::string_view expression);

  // Both search from `from` on. That may be the start of a message or its middle, so a match counts with or
  // without what lies before.

  // Adds what each match covers or, if the expression has groups, what they cover. Returns false if the
  // expression backtracked so much that the search was given up.
  bool find(std::string_view bytes, std::size_t from, std::vector<Span>& spans) const;
  // Where a match begins that more bytes could complete or lengthen, or else the size of `bytes`.
  [[nodiscard]] std::size_t unfinished(std::string_view bytes, std::size_t from) const;

 private:
  std::shared_ptr<pcre2_real_code_8> code_;
  bool looks_behind_ = false;
};

}  // namespace plait::recording
