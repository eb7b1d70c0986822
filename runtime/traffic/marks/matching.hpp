// Finds the recorded mark that answers an invocation: of those with its URI and arguments, the first that has
// not answered yet.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "traffic/marks/lens.hpp"
#include "traffic/marks/recorded.hpp"

namespace plait::marks {

// A URI and arguments, in the form that is compared.
struct Question {
  static Question through_rules(const Lens& lens, std::string_view uri, Json arguments);
  [[nodiscard]] Question through_hooks() const;

  [[nodiscard]] std::uint64_t key() const;
  // Of a recorded one.
  [[nodiscard]] bool has_wildcards() const;
  [[nodiscard]] bool has_uri_of(const Question& asked) const;
  [[nodiscard]] bool answers(const Question& asked) const;

  std::string uri;
  Json arguments;
};

// Which marks have answered. Its memory is the caller's: a byte and a word for each mark, zero at first.
struct Progress {
  void use(std::uint32_t number) {
    used[number] = 1;
    last = number;
  }

  std::span<std::uint8_t> used;
  std::span<std::uint32_t> skipped;  // for each run of equal keys, how many at its front are known to be used
  std::uint32_t last = 0;
};

class Index {
 public:
  // Gives a recorded question by its number. It may return nothing for one with another URI.
  using Fetch = std::function<std::optional<Question>(std::uint32_t)>;
  static constexpr std::size_t kEverywhere = ~std::size_t{0};

  void add(const Question& recorded);
  void seal();

  [[nodiscard]] std::size_t size() const { return keys_.size(); }
  [[nodiscard]] bool has_wildcards() const { return has_wildcards_; }

  [[nodiscard]] std::optional<std::uint32_t> find_by_key(Progress& progress, std::uint64_t key) const;
  // For what a key cannot find. It tries `window` unused marks from the first on, and as many from the last
  // used on.
  [[nodiscard]] static std::optional<std::uint32_t> search(const Progress& progress, const Question& asked,
                                                           std::size_t window, const Fetch& fetch);
  // Among those, the used ones around the last, and a used one with the same key.
  [[nodiscard]] std::optional<std::uint32_t> nearest(
      const Progress& progress, const Question& asked, std::size_t window,
      const std::function<Question(std::uint32_t)>& fetch) const;

 private:
  std::vector<std::pair<std::uint64_t, std::uint32_t>> keys_;
  bool has_wildcards_ = false;
};

}  // namespace plait::marks
