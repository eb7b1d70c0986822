// The dynamic loader, which has locks of its own and may bring new code into an execution.
#include <link.h>

#include <algorithm>
#include <optional>

#include "detectors/races.hpp"
#include "memory/modules.hpp"
#include "shims/imports.hpp"
#include "shims/shim.hpp"

namespace plait {

// The real one holds a lock during each visit, and a thread must not be switched out with that.
PLAIT_SHIM(int, dl_iterate_phdr, int (*visit)(dl_phdr_info*, std::size_t, void*), void* argument) {
  const auto real = PLAIT_REAL(dl_iterate_phdr);
  if (running == nullptr) return real(visit, argument);
  struct Wanted {
    std::size_t place;
    dl_phdr_info module;
  };
  const auto copy_wanted = [](dl_phdr_info* module, std::size_t /*size*/, void* pointer) {
    auto& wanted = *static_cast<Wanted*>(pointer);
    wanted.module = *module;
    return wanted.place-- == 0 ? 1 : 0;
  };
  for (std::size_t place = 0;; ++place) {
    Wanted wanted{place};
    if (real(copy_wanted, &wanted) == 0) return 0;
    if (const int result = visit(&wanted.module, sizeof wanted.module, argument)) return result;
  }
}

// Each file with hooks calls it before its other constructors.
PLAIT_SHIM(void, __tsan_init) {
  if (running == nullptr) return;
  PLAIT_ENTER();
  HookedCode& known = execution.hooked_code();
  if (known.site_of(execution.self().site)) return;
  const std::vector<Module> modules = loaded_modules();
  for (std::size_t place = 0; place < modules.size(); ++place) {
    const Range code = modules[place].code;
    if (!modules[place].has_hooks() || known.has(code)) continue;
    known.add(code);
    reroute_imports(modules, place);
    if (RaceDetector* races = execution.attachments.races) races->place_points();
  }
}

}  // namespace plait
