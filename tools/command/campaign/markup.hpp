// Users' text, made safe for XML and HTML.
#pragma once

#include <string>
#include <string_view>

namespace plait {

// Fit for an element or a quoted attribute. Whatever XML cannot hold becomes U+FFFD.
std::string escaped(std::string_view text);

}  // namespace plait
