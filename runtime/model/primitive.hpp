// What all synchronisation primitives have in common.
#pragma once

#include <string>

#include "execution/polling.hpp"
#include "model/arenas.hpp"

namespace plait {

class Primitive {
 public:
  Primitive(Execution& execution, const volatile void* handle, ObjectKind kind)
      : execution_(execution), object_(execution.object(handle, kind)) {}

  [[nodiscard]] Object& object() const { return object_; }

 protected:
  [[nodiscard]] Thread& self() const { return execution_.self(); }

  // Call before touching the program's object, and again after each scheduling point.
  [[gnu::always_inline]] void check_alive() const {
    if (object_.may_be_freed) Arenas::check_object(execution_, object_.address);
  }

  // The scheduling point before an operation that changes the object.
  [[gnu::always_inline]] void reach(Op op) const {
    execution_.reach(op, object_.address);
    execution_.touch(object_.address, Access::write);
    check_alive();
  }

  // The same before an attempt that changes nothing if it fails. Returns whether to trace a failure.
  [[nodiscard, gnu::always_inline]] bool reach_attempt(Op op, const volatile void* state,
                                                       std::uint32_t size) const {
    check_alive();
    const bool stepped = poll_inline(execution_, op, state, size);
    execution_.touch(object_.address, Access::read);
    check_alive();
    return stepped;
  }

  void attempt_succeeded() const {
    self().watched = 0;
    execution_.touch(object_.address, Access::write);
  }

  // Blocks until the object changes, and returns false on a timeout. The caller then tries again.
  [[nodiscard]] bool wait_for_change(Op op, Time deadline) const {
    const bool changed = execution_.wait(op, &object_, deadline);
    execution_.touch(object_.address, Access::write);
    if (changed) check_alive();
    return changed;
  }

  [[gnu::always_inline]] void acquired() const { execution_.acquire(object_.released); }
  [[gnu::always_inline]] void releasing() const {
    execution_.release(object_.released);
    execution_.publish();
  }

  Event* record(Op op, std::int64_t value = 0) const { return execution_.record(op, &object_, value); }

  [[noreturn]] void misuse(const char* message) const;

  Execution& execution_;  // NOLINT(misc-non-private-member-variables-in-classes)
  Object& object_;        // NOLINT(misc-non-private-member-variables-in-classes)
};

}  // namespace plait
