// The timeline page: one HTML file that needs nothing else.
#pragma once

#include <string>
#include <string_view>

namespace plait {

// Puts `data`, which is JSON, into the page.
std::string write_page(std::string_view data);

}  // namespace plait
