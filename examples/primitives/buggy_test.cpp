// Ten planted bugs. Every test here fails, as it should.
#include <plait/gtest.hpp>

#include "checks.hpp"
#include "semaphore.hpp"
#include "shared_lock.hpp"
#include "spin_lock.hpp"
#include "ticket_lock.hpp"

PLAIT_TEST(BuggySpinLock, TestsThenSets) { plait::check_lock<SpinLock<Bug::spin_lock_tests_then_sets>>(); }

PLAIT_TEST(BuggySpinLock, UnlocksRelaxed) { plait::check_lock<SpinLock<Bug::spin_lock_unlocks_relaxed>>(); }

PLAIT_TEST(BuggyTicketLock, DrawsInTwoSteps) {
  plait::check_lock<TicketLock<Bug::ticket_lock_draws_in_two_steps>>();
}

PLAIT_TEST(BuggySharedLock, ReaderDoesNotRecheck) {
  plait::check_shared_lock<SharedLock<Bug::shared_lock_reader_does_not_recheck>>();
}

PLAIT_TEST(BuggySharedLock, WakesOneWaiter) {
  plait::check_shared_lock<SharedLock<Bug::shared_lock_wakes_one_waiter>>();
}

PLAIT_TEST(BuggySemaphore, NotifiesOnlyFromZero) {
  plait::check_semaphore<Semaphore<Bug::semaphore_notifies_only_from_zero>>();
}

PLAIT_TEST(BuggySemaphore, DoesNotRecheck) {
  plait::check_semaphore<Semaphore<Bug::semaphore_does_not_recheck>>();
}

PLAIT_TEST(BuggyRing, PublishesRelaxed) { check_ring<Bug::ring_publishes_relaxed>(); }

PLAIT_TEST(BuggyRing, LapsItsReader) { check_ring<Bug::ring_laps_its_reader>(); }

PLAIT_TEST(BuggyStack, HasNoTag) { check_stack<Bug::stack_has_no_tag>(); }
