#include "report/symbols/names_in_race.hpp"

#include "report/symbols/function_names.hpp"
#include "report/symbols/symbolizer.hpp"

namespace plait {

std::vector<NameInRace> names_in_race(const Trace& race) {
  Symbolizer symbolizer(race.maps);
  std::vector<NameInRace> names;
  // The first piece of evidence is the other access.
  for (const StackIndex stack :
       {race.failing_stack, race.evidence.empty() ? 0 : race.evidence.front().stack}) {
    bool is_top = true;
    for (const Call* call : symbolizer.calls_in(race.stacks[stack])) {
      if (call->owner == Owner::plait || call->module == nullptr) continue;
      for (const std::string& text : {call->source.function, call->source.file, call->module->path()}) {
        names.push_back({text, is_top});
      }
      is_top = false;
    }
  }
  const TracedObject* object = race.failing_object ? &race.objects[*race.failing_object] : nullptr;
  const Module* module = object != nullptr && !object->block && !object->place
                             ? symbolizer.modules().before(object->address)
                             : nullptr;
  if (const std::optional<Symbol> global =
          module != nullptr ? module->symbol_at(object->address) : std::nullopt) {
    names.push_back({readable_symbol(global->name.c_str()), false});
  }
  return names;
}

}  // namespace plait
