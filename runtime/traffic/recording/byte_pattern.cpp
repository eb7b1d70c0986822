#include "traffic/recording/byte_pattern.hpp"

#include <fmt/core.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <algorithm>

#include "support/error.hpp"

namespace plait::recording {
namespace {

PCRE2_SPTR units_of(std::string_view bytes) { return reinterpret_cast<PCRE2_SPTR>(bytes.data()); }

// Walks from match to match.
class Search {
 public:
  Search(const pcre2_code* code, std::string_view bytes)
      : code_(code),
        bytes_(bytes),
        match_(pcre2_match_data_create_from_pattern(code, nullptr), pcre2_match_data_free) {}

  // Returns what pcre2_match does.
  int next(std::uint32_t options) {
    if (from_ >= bytes_.size()) return PCRE2_ERROR_NOMATCH;
    const int result =
        pcre2_match(code_, units_of(bytes_), bytes_.size(), from_, options, match_.get(), nullptr);
    if (result > 0) from_ = std::max(group(0).end, from_ + 1);
    return result;
  }

  [[nodiscard]] Span group(std::uint32_t number) const {
    const PCRE2_SIZE* offsets = pcre2_get_ovector_pointer(match_.get());
    return {offsets[2 * number], offsets[2 * number + 1]};
  }
  [[nodiscard]] bool has_groups() const { return pcre2_get_ovector_count(match_.get()) > 1; }
  [[nodiscard]] std::size_t start() const { return pcre2_get_startchar(match_.get()); }

 private:
  const pcre2_code* code_;
  std::string_view bytes_;
  std::unique_ptr<pcre2_match_data, void (*)(pcre2_match_data*)> match_;
  std::size_t from_ = 0;
};

}  // namespace

BytePattern::BytePattern(std::string_view expression) {
  const std::unique_ptr<pcre2_compile_context, void (*)(pcre2_compile_context*)> context(
      pcre2_compile_context_create(nullptr), pcre2_compile_context_free);
  // So that `.*` and `$` stop before the CRLF of a network protocol.
  pcre2_set_newline(context.get(), PCRE2_NEWLINE_ANYCRLF);
  int error = 0;
  PCRE2_SIZE offset = 0;
  code_.reset(pcre2_compile(units_of(expression), expression.size(), PCRE2_MULTILINE | PCRE2_NEVER_UTF,
                            &error, &offset, context.get()),
              pcre2_code_free);
  if (code_ != nullptr) return;
  PCRE2_UCHAR message[256];
  pcre2_get_error_message(error, message, sizeof message);
  throw Error(fmt::format("not a regular expression: {}, at its character {}",
                          reinterpret_cast<const char*>(message), offset));
}

bool BytePattern::find(std::string_view bytes, std::vector<Span>& spans) const {
  Search search(code_.get(), bytes);
  for (;;) {
    const int groups = search.next(0);
    if (groups <= 0) return groups == PCRE2_ERROR_NOMATCH;
    for (int number = search.has_groups() ? 1 : 0; number < groups; ++number) {
      if (const Span span = search.group(number); span.begin < span.end) spans.push_back(span);
    }
  }
}

std::size_t BytePattern::unfinished_from(std::string_view bytes) const {
  Search search(code_.get(), bytes);
  for (;;) {
    const int result = search.next(PCRE2_PARTIAL_HARD);
    if (result <= 0) return result == PCRE2_ERROR_PARTIAL ? search.start() : bytes.size();
  }
}

}  // namespace plait::recording
