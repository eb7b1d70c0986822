// Where each entry of a recording lies in its file, so that entries can be loaded one at a time.
#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "traffic/marks/recorded.hpp"

namespace plait::marks {

class Catalog {
 public:
  // Reads the whole file once, and shows each entry to `seen`. Throws Error if it is malformed.
  explicit Catalog(const std::string& path, const std::function<void(const Recorded&)>& seen = {});

  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  // Any thread may call these.
  [[nodiscard]] Recorded entry(std::size_t number) const {
    return load(reader_.at(entries_[number].position));
  }
  [[nodiscard]] std::vector<Recorded> calls_of(std::size_t number) const {
    return calls_with(entries_[number].id);
  }
  [[nodiscard]] std::vector<Recorded> calls_outside() const { return calls_with(kOutside); }

  [[nodiscard]] const recording::Reader& reader() const { return reader_; }

 private:
  struct Place {
    std::int64_t id;
    recording::Position position;
  };

  static Recorded load(recording::Record record);
  [[nodiscard]] std::vector<Recorded> calls_with(std::int64_t id) const;

  recording::Reader reader_;
  std::deque<Place> entries_;
  std::deque<Place> calls_;  // by id, and then as in the file; one spans the calls on adjacent lines
};

}  // namespace plait::marks
