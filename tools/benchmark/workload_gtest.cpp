// The workloads as GoogleTest cases.
#include <plait/gtest.hpp>

#include "workloads.hpp"

PLAIT_TEST(Workload, counter) { workloads::counter(); }
PLAIT_TEST(Workload, handover) { workloads::handover(); }
PLAIT_TEST(Workload, tiny) { workloads::tiny(); }
PLAIT_TEST(Workload, nothing) {}
