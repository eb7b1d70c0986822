#include "report/report.hpp"

#include <elfutils/libdwfl.h>
#include <fmt/format.h>

#include <cstdio>
#include <nlohmann/json.hpp>

namespace plait {

struct Place {
  std::string file;
  int line = 0;
};

// For each stack, its innermost line outside the system's headers and Plait.
struct Story {
  std::vector<Place> places;
};

namespace {

int no_debug_file(Dwfl_Module*, void**, const char*, Dwarf_Addr, const char*, const char*, GElf_Word,
                  char**) {
  return -1;
}

Place place_of(Dwfl* session, const Stack& stack) {
  for (const Frame& frame : stack) {
    Dwfl_Module* module = dwfl_addrmodule(session, frame.pc);
    if (module == nullptr) continue;
    std::string_view path = dwfl_module_info(module, {}, {}, {}, {}, {}, {}, {});
    int line = 0;
    const char* file = dwfl_lineinfo(dwfl_module_getsrc(module, frame.pc), {}, &line, {}, {}, {});
    if (file == nullptr || path.find("libplait") != path.npos) continue;
    if (!std::string_view(file).starts_with("/usr/")) return {file, line};
  }
  return {};
}

}  // namespace

Report::Report(const Findings& findings) : findings_(findings), story_(std::make_unique<Story>()) {
  if (!findings.trace) return;
  static const Dwfl_Callbacks kCallbacks{dwfl_linux_proc_find_elf, no_debug_file};
  Dwfl* session = dwfl_begin(&kCallbacks);
  std::string maps = findings.trace->maps;
  if (FILE* file = fmemopen(maps.data(), maps.size(), "r")) {
    dwfl_linux_proc_maps_report(session, file);
    fclose(file);
  }
  dwfl_report_end(session, nullptr, nullptr);
  for (const Stack& stack : findings.trace->stacks) story_->places.push_back(place_of(session, stack));
  dwfl_end(session);
}

Report::~Report() = default;

std::string Report::text(bool /*colour*/) const {
  std::string text = fmt::format("plait: {} after {} executions {}\n", name_of(findings_.verdict),
                                 findings_.executions, findings_.error);
  if (!findings_.failure) return text;
  const Failure& failure = *findings_.failure;
  text += fmt::format("{} {}\n", name_of(failure.kind), failure.message);
  if (findings_.trace) {
    for (const Event& event : findings_.trace->events) {
      const Place& place = story_->places[event.stack];
      text += fmt::format("  T{} {} {}:{}\n", event.thread, name_of(event.op), place.file, place.line);
    }
  }
  return text + fmt::format("Replay: {}\n", failure.command);
}

std::string Report::json() const {
  nlohmann::json result{{"verdict", name_of(findings_.verdict)},
                        {"executions", findings_.executions},
                        {"steps", findings_.steps},
                        {"seconds", findings_.seconds}};
  if (findings_.verdict == Verdict::error) result["error"] = findings_.error;
  if (findings_.failure) {
    auto events = nlohmann::json::array();
    for (std::size_t i = 0; findings_.trace && i < findings_.trace->events.size(); ++i) {
      const Event& event = findings_.trace->events[i];
      const Place& place = story_->places[event.stack];
      events.push_back(
          {{"thread", event.thread}, {"op", name_of(event.op)}, {"file", place.file}, {"line", place.line}});
    }
    result["failure"] = {
        {"kind", name_of(findings_.failure->kind)}, {"replay", findings_.failure->token}, {"events", events}};
  }
  return result.dump(1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

std::string Report::html() const {
  std::string page = "<!doctype html><meta charset=utf-8><pre>";
  for (char c : text(false)) page += c == '<' ? "&lt;" : c == '&' ? "&amp;" : std::string(1, c);
  return page + "</pre>\n";
}

std::string Report::chrome_trace() const {
  auto events = nlohmann::json::array();
  for (std::size_t i = 0; findings_.trace && i < findings_.trace->events.size(); ++i) {
    const Event& event = findings_.trace->events[i];
    events.push_back(
        {{"ph", "X"}, {"name", name_of(event.op)}, {"ts", i}, {"dur", 1}, {"tid", event.thread}});
  }
  return events.dump();
}

}  // namespace plait
