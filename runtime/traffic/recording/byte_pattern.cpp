#include "traffic/recording/byte_pattern.hpp"

#include <fmt/core.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <algorithm>

#include "support/error.hpp"

namespace plait::recording {
namespace {

PCRE2_SPTR units_of(std::string_view bytes) { return reinterpret_cast<PCRE2_SPTR>(bytes.data()); }

// Walks from match to match, from `from` on. The expression sees nothing before `begin`.
class Search {
 public:
  Search(const pcre2_code* code, std::string_view bytes, std::size_t begin, std::size_t from)
      : code_(code),
        bytes_(bytes.substr(begin)),
        begin_(begin),
        from_(from - begin),
        match_(pcre2_match_data_create_from_pattern(code, nullptr), pcre2_match_data_free) {}

  bool find_all(std::vector<Span>& spans) {
    const bool has_groups = pcre2_get_ovector_count(match_.get()) > 1;
    for (;;) {
      const int groups = next(0);
      if (groups <= 0) return groups == PCRE2_ERROR_NOMATCH;
      for (int number = has_groups ? 1 : 0; number < groups; ++number) {
        if (const Span span = group(number); span.begin < span.end)
          spans.push_back({begin_ + span.begin, begin_ + span.end});
      }
    }
  }

  std::size_t find_unfinished() {
    for (;;) {
      const int result = next(PCRE2_PARTIAL_HARD);
      if (result <= 0)
        return begin_ + (result == PCRE2_ERROR_PARTIAL ? pcre2_get_startchar(match_.get()) : bytes_.size());
    }
  }

 private:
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

  const pcre2_code* code_;
  std::string_view bytes_;
  std::size_t begin_;
  std::size_t from_;
  std::unique_ptr<pcre2_match_data, void (*)(pcre2_match_data*)> match_;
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
  if (std::uint32_t behind = 0; code_ != nullptr) {
    pcre2_pattern_info(code_.get(), PCRE2_INFO_MAXLOOKBEHIND, &behind);
    looks_behind_ = behind != 0;
    return;
  }
  PCRE2_UCHAR message[256];
  pcre2_get_error_message(error, message, sizeof message);
  throw Error(fmt::format("not a regular expression: {}, at its character {}",
                          reinterpret_cast<const char*>(message), offset));
}

bool BytePattern::find(std::string_view bytes, std::size_t from, std::vector<Span>& spans) const {
  if (from != 0 && looks_behind_ && !Search(code_.get(), bytes, 0, from).find_all(spans)) return false;
  return Search(code_.get(), bytes, from, from).find_all(spans);
}

std::size_t BytePattern::unfinished(std::string_view bytes, std::size_t from) const {
  const std::size_t alone = Search(code_.get(), bytes, from, from).find_unfinished();
  return from != 0 && looks_behind_ ? std::min(alone, Search(code_.get(), bytes, 0, from).find_unfinished())
                                    : alone;
}

}  // namespace plait::recording
