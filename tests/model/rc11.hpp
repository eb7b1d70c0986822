// An axiomatic checker for small straight-line programs, which shares nothing with the runtime. It tries
// every reads-from and modification order, and keeps those that satisfy the axioms of RC11 (Lahav et al.,
// PLDI 2017), with C++20's release sequences and its "strongly happens before".
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <string>
#include <vector>

#include "outcomes.hpp"

namespace plait::test {

struct Instruction {
  enum class Kind : std::uint8_t { load, store, exchange, fence };

  Kind kind;
  int location;
  std::memory_order order;
  int value = 0;
  int thread = -1;  // the initial stores belong to none

  [[nodiscard]] bool reads() const { return kind == Kind::load || kind == Kind::exchange; }
  [[nodiscard]] bool writes() const { return kind == Kind::store || kind == Kind::exchange; }
};

inline constexpr int kLocations = 3;
// In order of threads. An outcome is the digit that each read returned, and then each location's last.
using Litmus = std::vector<Instruction>;

class Relation {
 public:
  static constexpr int kSize = 16;

  template <class Holds>
  static Relation where(int count, Holds holds) {
    Relation result;
    for (int a = 0; a < count; ++a) {
      for (int b = 0; b < count; ++b) result.rows_[a] |= holds(a, b) ? 1U << b : 0;
    }
    return result;
  }

  [[nodiscard]] bool has(int a, int b) const { return (rows_[a] >> b & 1) != 0; }
  Relation operator|(const Relation& other) const {
    return where(kSize, [&](int a, int b) { return has(a, b) || other.has(a, b); });
  }
  Relation operator&(const Relation& other) const {
    return where(kSize, [&](int a, int b) { return has(a, b) && other.has(a, b); });
  }

  // Composition.
  Relation operator*(const Relation& other) const {
    Relation result;
    for (int a = 0; a < kSize; ++a) {
      for (int b = 0; b < kSize; ++b) result.rows_[a] |= has(a, b) ? other.rows_[b] : 0;
    }
    return result;
  }

  [[nodiscard]] Relation plus() const {
    Relation result = *this;
    for (int via = 0; via < kSize; ++via) {
      for (int a = 0; a < kSize; ++a) result.rows_[a] |= result.has(a, via) ? result.rows_[via] : 0;
    }
    return result;
  }

  [[nodiscard]] Relation maybe() const {
    return where(kSize, [&](int a, int b) { return a == b || has(a, b); });
  }

  [[nodiscard]] bool is_irreflexive() const {
    for (int a = 0; a < kSize; ++a) {
      if (has(a, a)) return false;
    }
    return true;
  }

 private:
  std::array<unsigned, kSize> rows_{};
};

class Rc11 {
 public:
  explicit Rc11(const Litmus& program) {
    for (int location = 0; location < kLocations; ++location) {
      events_.push_back({Instruction::Kind::store, location, std::memory_order_relaxed});
    }
    events_.insert(events_.end(), program.begin(), program.end());
    source_.resize(events_.size(), -1);
    for (int event = 0; event < count(); ++event) {
      if (events_[event].writes()) stores_[events_[event].location].push_back(event);
    }
    order_stores(0);
  }

  [[nodiscard]] const Outcomes& outcomes() const { return outcomes_; }

 private:
  [[nodiscard]] int count() const { return static_cast<int>(events_.size()); }
  [[nodiscard]] int rank(int store) const {
    const std::vector<int>& order = stores_[events_[store].location];
    return static_cast<int>(std::ranges::find(order, store) - order.begin());
  }

  void order_stores(int location) {
    if (location == kLocations) {
      choose_sources(0);
      return;
    }
    for (bool more = true; more;
         more = std::next_permutation(stores_[location].begin() + 1, stores_[location].end())) {
      order_stores(location + 1);
    }
  }

  void choose_sources(int event) {
    if (event == count()) {
      if (is_consistent()) outcomes_.insert(outcome());
    } else if (!events_[event].reads()) {
      choose_sources(event + 1);
    } else {
      for (const int store : stores_[events_[event].location]) {
        // Atomicity: an exchange comes straight after what it reads.
        if (events_[event].writes() && rank(store) + 1 != rank(event)) continue;
        source_[event] = store;
        choose_sources(event + 1);
      }
    }
  }

  template <class Holds>
  [[nodiscard]] Relation those(Holds holds) const {
    return Relation::where(count(), [&](int a, int b) { return a == b && holds(events_[a]); });
  }

  [[nodiscard]] bool is_consistent() const {
    using enum std::memory_order;
    const auto relate = [&](auto holds) { return Relation::where(count(), holds); };
    const Relation fences = those([](const Instruction& e) { return e.kind == Instruction::Kind::fence; });
    const Relation same = relate([&](int a, int b) {
      return !fences.has(a, a) && !fences.has(b, b) && events_[a].location == events_[b].location;
    });
    const Relation sb = relate([&](int a, int b) {
      return a < b && events_[a].thread >= 0 && events_[a].thread == events_[b].thread;
    });
    const Relation rf = relate([&](int a, int b) { return source_[b] == a; });
    const Relation mo = same & relate([&](int a, int b) {
                          return events_[a].writes() && events_[b].writes() && rank(a) < rank(b);
                        });
    const Relation rb =
        relate([&](int a, int b) { return a != b && source_[a] >= 0 && mo.has(source_[a], b); });
    const Relation eco = (rf | mo | rb).plus();

    const Relation releasing =
        those([](const Instruction& e) { return e.order == release || e.order >= acq_rel; });
    const Relation acquiring =
        those([](const Instruction& e) { return e.order == acquire || e.order >= acq_rel; });
    const Relation sw = releasing * (fences * sb).maybe() * rf.plus() * (sb * fences).maybe() * acquiring;
    const Relation hb = (sb | sw).plus();

    const Relation sc = those([](const Instruction& e) { return e.order == seq_cst; });
    const Relation sc_fences = sc & fences;
    const Relation scb = sb | (sb * hb * sb) | (hb & same) | mo | rb;
    const Relation psc = ((sc | (sc_fences * hb)) * scb * (sc | (hb * sc_fences))) |
                         (sc_fences * (hb | (hb * eco * hb)) * sc_fences);
    return (hb * eco.maybe()).is_irreflexive() && psc.plus().is_irreflexive() &&
           (sb | rf).plus().is_irreflexive();
  }

  [[nodiscard]] std::string outcome() const {
    std::string digits;
    for (const int store : source_) {
      if (store >= 0) digits += std::to_string(events_[store].value);
    }
    for (const std::vector<int>& order : stores_) digits += std::to_string(events_[order.back()].value);
    return digits;
  }

  Litmus events_;
  std::vector<int> source_;
  std::array<std::vector<int>, kLocations> stores_;
  Outcomes outcomes_;
};

}  // namespace plait::test
