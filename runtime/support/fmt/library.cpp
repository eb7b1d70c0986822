// The body of fmt, compiled once.
//
// Its shared library would bind to the program's C++ library, and in header-only form it takes as long to
// compile as the rest of a unit.
#include <fmt/format-inl.h>

// Its headers leave these to the library.
template auto fmt::detail::thousands_sep_impl<char>(locale_ref) -> thousands_sep_result<char>;
template auto fmt::detail::decimal_point_impl<char>(locale_ref) -> char;
#if FMT_VERSION / 10000 == 10
template void fmt::detail::vformat_to<char>(buffer<char>&, string_view, vformat_args<>::type, locale_ref);
#endif
