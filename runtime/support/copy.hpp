// Copying an array of plain values. libstdc++ 12's std::ranges::copy would go one element at a time.
#pragma once

#include <algorithm>
#include <iterator>

namespace plait {

// Returns the end of the copy.
template <class Array, class T>
T* copy_array(const Array& from, T* to) {
  return std::copy_n(std::data(from), std::size(from), to);
}

}  // namespace plait
