// Ranks code by how well running it goes with failing, by the Ochiai coefficient (Abreu, Zoeteweij and van
// Gemund, "On the accuracy of spectrum-based fault localization", 2007).
#pragma once

#include "traffic/marks/fates.hpp"
#include "traffic/marks/groups.hpp"

namespace plait::marks {

struct Suspect {
  Place place;
  std::size_t in_group = 0;  // how many of the group's entries ran it
  std::size_t in_sound = 0;  // and how many of those with nothing wrong
  double score = 0;
};

class Spectrum {
 public:
  // A group is held against the sound entries of its own URI.
  Spectrum(const Entries& entries, const Fates& fates, const Group& sound);

  // The functions that set the group apart, each by its most telling place. There may be none.
  [[nodiscard]] std::vector<Suspect> telling(const Group& group) const;
  // Those of `functions` that the group may have run, the likeliest first. One that has no place on any path,
  // as when it was inlined, comes last and with no counts.
  [[nodiscard]] std::vector<Suspect> rank(const Group& group, const std::vector<Place>& functions) const;

 private:
  struct Counts {
    std::size_t entries = 0;
    std::vector<std::size_t> of_place;
    std::map<std::string_view, std::size_t> of_function;
  };

  [[nodiscard]] Counts count(const Group& group) const;
  [[nodiscard]] const Counts& sound_beside(const Group& group) const;

  const Entries& entries_;
  const Fates& fates_;
  std::map<std::uint32_t, Group> sound_;  // by URI, as is the next
  mutable std::map<std::uint32_t, Counts> counted_;
};

}  // namespace plait::marks
