// Writes the timeline pages that page_test.py opens, into the current directory.
#include <fstream>

#include "report/report.hpp"
#include "samples.hpp"

int main() {
  using namespace plait::test;
  auto write = [](const char* file, const plait::Findings& findings) {
    std::ofstream(file) << plait::Report(findings).html();
  };
  write("cycle.html", lock_cycle());
  write("long.html", starved_buffer(3400));
  write("assertion.html", unlucky_assertion());
  write("awkward.html", awkward_texts());
  write("verified.html", verified());
}
