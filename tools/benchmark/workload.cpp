// One of the workloads as a whole program, for `plait run`.
#include <cstdio>

#include "workloads.hpp"

int main(int count, char** arguments) {
  for (const workloads::Workload& workload : workloads::kAll) {
    if (count != 2 || workload.name != arguments[1]) continue;
    workload.run();
    return 0;
  }
  std::fputs("Name a workload: counter, handover or tiny.\n", stderr);
  return 2;
}
