// The same primitives and the same checks, with no bug planted.
#include <plait/gtest.hpp>

#include "checks.hpp"
#include "semaphore.hpp"
#include "shared_lock.hpp"
#include "spin_lock.hpp"
#include "ticket_lock.hpp"

PLAIT_TEST(Fixed, SpinLock) { plait::check_lock<SpinLock<>>(); }
PLAIT_TEST(Fixed, TicketLock) { plait::check_lock<TicketLock<>>(); }
PLAIT_TEST(Fixed, SharedLock) { plait::check_shared_lock<SharedLock<>>(); }
PLAIT_TEST(Fixed, Semaphore) { plait::check_semaphore<Semaphore<>>(); }
PLAIT_TEST(Fixed, Ring) { check_ring(); }
PLAIT_TEST(Fixed, Stack) { check_stack(); }
