#include "traffic/recording/spelling.hpp"

#include <algorithm>
#include <cmath>

namespace plait::recording {
namespace {

bool is_plain(unsigned char byte) { return byte >= 0x20 && byte < 0x7f && byte != '"' && byte != '\\'; }

// Writes what stands between the quotes. With `widen`, each byte is the character of that number.
void append_escaped(std::string& out, std::string_view bytes, bool widen) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  while (!bytes.empty()) {
    const std::size_t plain = std::ranges::find_if_not(bytes, is_plain) - bytes.begin();
    out.append(bytes.substr(0, plain));
    if (plain == bytes.size()) return;
    const auto byte = static_cast<unsigned char>(bytes[plain]);
    bytes.remove_prefix(plain + 1);
    switch (byte) {
      case '"': out += "\\\""; break;
      case '\\': out += "\\\\"; break;
      case '\n': out += "\\n"; break;
      case '\r': out += "\\r"; break;
      case '\t': out += "\\t"; break;
      default:
        if (byte >= 0x80 && !widen) {
          out += static_cast<char>(byte);
        } else {
          out += {'\\', 'u', '0', '0', kDigits[byte >> 4], kDigits[byte & 15]};
        }
    }
  }
}

}  // namespace

bool is_utf8(std::string_view bytes) {
  for (std::size_t at = 0; at < bytes.size();) {
    const auto first = static_cast<unsigned char>(bytes[at++]);
    if (first < 0x80) continue;
    if (first < 0xc2 || first > 0xf4) return false;
    const int more = first < 0xe0 ? 1 : first < 0xf0 ? 2 : 3;
    char32_t code = first & (0x3f >> more);
    for (int count = 0; count < more; ++count, ++at) {
      if (at == bytes.size() || (bytes[at] & 0xc0) != 0x80) return false;
      code = code << 6 | (bytes[at] & 0x3f);
    }
    constexpr char32_t kLeast[] = {0, 0x80, 0x800, 0x10000};
    if (code < kLeast[more] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000)) return false;
  }
  return true;
}

void append_string(std::string& out, std::string_view bytes) {
  const bool widen = !is_utf8(bytes);
  if (widen) out += "{\"$bytes\":";
  out += '"';
  append_escaped(out, bytes, widen);
  out += '"';
  if (widen) out += '}';
}

void append_key(std::string& out, std::string_view bytes) {
  const bool widen = bytes.starts_with('$') || !is_utf8(bytes);
  out += '"';
  if (widen) out += '$';
  append_escaped(out, bytes, widen);
  out += "\":";
}

void append_real(std::string& out, double value) {
  if (!std::isfinite(value)) {
    out += std::isnan(value) ? R"({"$float":"nan"})"
           : value > 0       ? R"({"$float":"inf"})"
                             : R"({"$float":"-inf"})";
    return;
  }
  char digits[32];
  const std::string_view text(digits, std::to_chars(digits, digits + sizeof digits, value).ptr);
  out += text;
  if (text.find_first_of(".e") == std::string_view::npos) out += ".0";
}

}  // namespace plait::recording
