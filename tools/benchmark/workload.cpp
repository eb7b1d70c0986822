// One of the workloads as a whole program, for `plait run`.
#include <cstdio>

#include "workloads.hpp"

int main(int count, char** arguments) {
  if (count == 2 && std::string_view(arguments[1]) == "nothing") return 0;
  for (const workloads::Workload& workload : workloads::kAll) {
    if (count != 2 || workload.name != arguments[1]) continue;
    workload.run();
    return 0;
  }
  std::fputs("Name a workload: counter, handover, tiny or nothing.\n", stderr);
  return 2;
}
