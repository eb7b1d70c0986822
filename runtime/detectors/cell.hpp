// The uses of one word that a later access could still race with, in a variable for each way to use it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "detectors/variable.hpp"
#include "execution/vector_clock.hpp"
#include "memory/scratch.hpp"

namespace plait {

class Cell {
 public:
  struct Place {
    Variable* variable;
    Use* use;
  };

  // Keeps `use`, by a thread with this clock, and calls on_race(earlier) for each use that it may race with.
  template <class OnRace>
  [[gnu::always_inline]] Place note(const Use& use, const VectorClock& clock, OnRace on_race) {
    const bool is_plain_write = use.label.kind == Use::kWrite;
    Variable& own = variable_for(use.label.bytes, is_plain_write ? 0 : use.label.kind);
    own.reads_alone_ = own.writes_alone_ = true;
    for (Variable* variable = own.kind_ == 0 ? first_ : nullptr; variable != nullptr;
         variable = variable->next_) {
      if (variable != &own) inherit_write(own, *variable);
    }
    bool in_order = true;
    for (Variable* variable = first_; variable != nullptr; variable = variable->next_) {
      if ((variable->bytes_ & own.bytes_) == 0 || (variable->kind_ & own.kind_ & Use::kAtomic) != 0) continue;
      variable->take_back_loans();
      meet(*variable, own, use.label, clock, [&](const Use& earlier) {
        in_order = false;
        on_race(earlier);
      });
    }
    own.writes_alone_ &= own.size_ <= Variable::kFewUses;
    if (is_plain_write && own.write_.label.bytes != 0) [[unlikely]] {
      keep_aside(own);
    }
    Use& kept = is_plain_write ? own.write_ : own.use_of(use.label.thread);
    kept = use;
    if (!in_order) [[unlikely]] {
      // More may be known by the next time, so that must not be quick.
      kept.label.overtaken = 1;
      own.reads_alone_ = own.writes_alone_ = false;
    }
    return {&own, &kept};
  }

  // The same for a plain access that is in order, to a variable that no other overlaps. Otherwise it gives no
  // use, and note() must follow. The caller stamps the use.
  [[gnu::always_inline]] Place note_quickly(Use::Label label, const VectorClock& clock) {
    const bool is_first = first_ == nullptr;
    Variable& own = variable_for(label.bytes, 0);
    if (is_first) own.reads_alone_ = own.writes_alone_ = true;
    if (label.kind != 0) return {&own, own.write_quickly(label, clock)};
    Use* read = own.read_quickly(label, clock);
    if (read != nullptr) read->take_back();
    return {&own, read};
  }

  // Likewise for an atomic access, to a word whose plain uses are just writes that it knows of.
  [[gnu::always_inline]] Use* note_atomic_quickly(Use::Label label, const VectorClock& clock) {
    Variable* own = nullptr;
    for (Variable* variable = first_; variable != nullptr; variable = variable->next_) {
      if ((variable->kind_ & Use::kAtomic) != 0) {
        own = variable->bytes_ == label.bytes && variable->kind_ == label.kind ? variable : own;
      } else if ((variable->bytes_ & label.bytes) != 0) {
        if (variable->size_ != 0 || !variable->write_.is_known_to(clock)) return nullptr;
        variable->reads_alone_ = variable->writes_alone_ = false;
      }
    }
    if (own == nullptr) return nullptr;
    Use& use = own->use_of(label.thread);
    use.label = label;
    return &use;
  }

  // Clears it, having called on_unknown(use) for each use that this clock does not know of.
  template <class OnUnknown>
  [[gnu::always_inline]] void retire(const VectorClock& clock, OnUnknown on_unknown) {
    for (Variable* variable = first_; variable != nullptr; variable = variable->next_) {
      variable->take_back_loans();
      variable->clear(false, [&](const Use& use) {
        if (!use.is_known_to(clock)) [[unlikely]] {
          on_unknown(use);
        }
      });
    }
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (const Variable* variable = first_; variable != nullptr; variable = variable->next_) {
      visit(variable->write_);
      for (const Use& use : variable->uses()) visit(use);
    }
  }

  [[nodiscard]] bool is_live() const {
    bool live = false;
    for_each([&](const Use& use) { live |= use.label.bytes != 0; });
    return live;
  }

  // After this, the next access to each variable takes the long way.
  void clear() {
    for (Variable* variable = first_; variable != nullptr; variable = variable->next_) {
      variable->take_back_loans();
      variable->clear(false, [](const Use& /*use*/) {});
    }
  }

  // Clears it for another execution, whose first accesses may be quick. Of variables that overlap, that can
  // hold for only one. Loans have gone with their execution. Calls count(was_used) for each.
  template <class Count>
  void renew(Count count) {
    unsigned taken = 0;
    for (Variable* variable = first_; variable != nullptr; variable = variable->next_) {
      variable->clear((taken & variable->bytes_) == 0, [](const Use& /*use*/) {});
      count(variable->was_used_);
      variable->was_used_ = false;
      taken |= variable->bytes_;
    }
  }

  // Variables that no hint points to wait in this list.
  static void draw_on(Variable*& spares) { spares_ = &spares; }
  [[nodiscard]] bool has_variables() const { return first_ != nullptr; }
  void give_up_variables() {
    while (Variable* variable = first_)
      first_ = std::exchange(variable->next_, std::exchange(*spares_, variable));
  }

 private:
  [[gnu::always_inline]] Variable& variable_for(std::uint8_t bytes, std::uint8_t kind) {
    Variable** link = &first_;
    for (; *link != nullptr; link = &(*link)->next_) {
      if ((*link)->bytes_ == bytes && (*link)->kind_ == kind) return **link;
    }
    return *(*link = &make_variable(bytes, kind));
  }

  [[gnu::noinline]] static Variable& make_variable(std::uint8_t bytes, std::uint8_t kind) {
    if (spares_ == nullptr || *spares_ == nullptr) {
      const scratch::Keeping keeping;
      return scratch::make<Variable>(bytes, kind);
    }
    Variable& spare = *std::exchange(*spares_, (*spares_)->next_);
    spare.renew_as(bytes, kind);
    return spare;
  }

  // One wide store often initialises several fields. Each takes its part, and is then on its own.
  static void inherit_write(Variable& own, Variable& wider) {
    if ((own.bytes_ & ~wider.write_.label.bytes) != 0 || own.write_.label.bytes != 0) return;
    own.write_ = wider.write_;
    own.write_.give_up(~own.bytes_);
    wider.write_.give_up(own.bytes_);
  }

  template <class OnRace>
  [[gnu::always_inline]] static void meet(Variable& variable, Variable& own, Use::Label label,
                                          const VectorClock& clock, OnRace on_race) {
    const auto meet_use = [&](Use& earlier) {
      if (!earlier.conflicts_with(label)) return;
      if (!earlier.is_known_to(clock)) [[unlikely]] {
        on_race(earlier);
        earlier.label.overtaken = 1;
      } else if (label.kind != Use::kWrite) {
        earlier.label.overtaken |= label.kind & Use::kWrite;
      } else if ((earlier.label.bytes & ~label.bytes) == 0) {
        // Whatever would race with it now races with this write.
        earlier.label = {ThreadId{earlier.label.thread}, 0, 0};
      } else {
        earlier.give_up(label.bytes);
      }
    };
    meet_use(variable.write_);
    if (Use::conflict(variable.kind_, label.kind)) {
      for (Use& earlier : variable.uses()) meet_use(earlier);
      if (variable.size_ > Variable::kFewUses) variable.drop_spent_uses();
    }
    if (&variable == &own) return;
    variable.reads_alone_ = variable.writes_alone_ = false;
    if ((variable.write_.label.bytes & own.bytes_) != 0) own.reads_alone_ = own.writes_alone_ = false;
    if (std::ranges::any_of(variable.uses(),
                            [&](const Use& use) { return (use.label.bytes & own.bytes_) != 0; })) {
      own.reads_alone_ &= (variable.kind_ & Use::kWrite) == 0;
      own.writes_alone_ = false;
    }
  }

  // A write that the next one may race with still counts.
  void keep_aside(Variable& own) {
    variable_for(own.bytes_, Use::kWrite).use_of(own.write_.label.thread) = own.write_;
  }

  static inline Variable** spares_ = nullptr;

  Variable* first_ = nullptr;
};

}  // namespace plait
