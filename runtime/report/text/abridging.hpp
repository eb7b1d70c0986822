// Fits a long story on a screen. It keeps the beginning, the end, and the rows that the failure is about.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "report/text/passages.hpp"
#include "report/text/sheet.hpp"

namespace plait {

Row remark(std::string text);

// Positions in `passages`, the most telling first: the last ones of the failure's threads and on its objects.
std::vector<std::size_t> key_passages(const Story& story, std::span<const Passage> passages);

// `keys` are positions in `rows`, in the same order.
std::vector<Row> abridge(std::vector<Row> rows, std::span<const std::size_t> keys);

}  // namespace plait
