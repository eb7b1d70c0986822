// The entries of a recording, as the command knows them: by number, with their records left in the file.
#pragma once

#include "traffic/marks/catalog.hpp"
#include "traffic/marks/numbering.hpp"

namespace plait::marks {

class Entries {
 public:
  // Throws Error if the recording is malformed.
  explicit Entries(const std::string& path)
      : catalog_(path, [this](const Recorded& entry) {
          uri_numbers_.push_back(uris_.number(without_ids(entry.uri)));
        }) {}

  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(catalog_.size()); }
  [[nodiscard]] const Catalog& catalog() const { return catalog_; }
  // Without ids.
  [[nodiscard]] const std::string& uri(std::uint32_t entry) const { return uris_[uri_numbers_[entry]]; }
  [[nodiscard]] std::uint32_t uri_number(std::uint32_t entry) const { return uri_numbers_[entry]; }

 private:
  Numbering<std::string> uris_;
  std::vector<std::uint32_t> uri_numbers_;
  Catalog catalog_;
};

}  // namespace plait::marks
