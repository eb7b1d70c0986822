// An ordinary program, which knows nothing of Plait: shop PORT
#include <cassert>
#include <cstdio>

#include "two_sales.hpp"

int main(int count, char** arguments) {
  try {
    if (count != 2) throw std::runtime_error("name the port of Redis on 127.0.0.1");
    const Lamps lamps = make_two_sales(std::stoi(arguments[1]));
    std::printf("%ld lamps before, %ld in the cache, %ld in Redis\n", lamps.before, lamps.cached,
                lamps.stored);
    assert(lamps.cached == lamps.stored);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "shop: %s\n", error.what());
    return 1;
  }
}
