#include "report/page/page.hpp"

namespace plait {

std::string write_page(std::string_view data) {
  constexpr std::string_view kPlaceholder = "PLAIT_DATA";
  // The build puts page.html together with its style sheet and scripts, as a string literal.
  static constexpr char kText[] =
#include "page.inc"
      ;
  constexpr std::string_view kPage(kText, sizeof(kText) - 1);

  std::size_t hole = kPage.find(kPlaceholder);
  std::string page(kPage.substr(0, hole));
  // In JSON "<" occurs only within strings. Without it, no text of the user's can end the script element.
  for (char byte : data) {
    if (byte == '<') {
      page += "\\u003c";
    } else {
      page += byte;
    }
  }
  return page.append(kPage.substr(hole + kPlaceholder.size()));
}

}  // namespace plait
