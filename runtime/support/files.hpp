// Reading and writing whole files.
#pragma once

#include <string>
#include <string_view>

namespace plait {

// Both throw Error, naming the file and the cause.
std::string read_file(const std::string& path);
void write_file(const std::string& path, std::string_view text);

// Throws Error if an output is one of the inputs.
void check_outputs(std::initializer_list<std::string> inputs, std::initializer_list<std::string> outputs);

// Everything that is left to read.
std::string read_all(int descriptor);
bool write_all(int descriptor, const void* bytes, std::size_t size);

}  // namespace plait
