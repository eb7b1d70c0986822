// The bugs that are planted in these primitives. Each class takes one as its template argument.
#pragma once

enum class Bug {
  none,
  spin_lock_tests_then_sets,
  spin_lock_unlocks_relaxed,
  ticket_lock_draws_in_two_steps,
  shared_lock_reader_does_not_recheck,
  shared_lock_wakes_one_waiter,
  semaphore_notifies_only_from_zero,
  semaphore_does_not_recheck,
  ring_publishes_relaxed,
  ring_laps_its_reader,
  stack_has_no_tag,
};
