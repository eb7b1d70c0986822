# tools/nightly builds and runs the fuzzer with Clang. This only keeps its source compiling.
add_library(readers_fuzzer OBJECT readers.cpp)
target_link_libraries(readers_fuzzer PRIVATE plait_layer)
