#include "traffic/marks/hooks.hpp"

#include <algorithm>
#include <cstring>

#include "traffic/recording/rule_set.hpp"

namespace plait::marks {
namespace {

// They lie in the program's heap, from before any search, since the reset leaves the library's own data
// alone.
[[gnu::constructor]] void make_hooks() { hooks(); }

struct Visited : api::FieldView {
  std::vector<std::string>* secrets = nullptr;
  std::string spelt;  // a number's text
  bool is_ignored = false;

  [[nodiscard]] Json& json() const { return *static_cast<Json*>(value); }

  void show_text() {
    if (json().is_number() || json().is_boolean()) {
      spelt = recording::to_text(json());
      text = spelt;
    } else {
      text = json().is_string() ? Text(json().get_ref<const std::string&>()) : Text();
    }
  }
};

void edit_field(api::FieldView& shown, api::Edit edit, Text with) {
  auto& field = static_cast<Visited&>(shown);
  Json& value = field.json();
  // It may be a view of the text that is about to change.
  const std::string given(view(with));
  switch (edit) {
    case api::Edit::redact_part:
      if (value.is_string()) {
        recording::redact_part(value.get_ref<std::string&>(), given);
        field.secrets->push_back(given);
        break;
      }
      [[fallthrough]];
    case api::Edit::redact: recording::redact_whole(value, *field.secrets); break;
    case api::Edit::ignore:
      value = recording::kIgnored;
      field.is_ignored = true;
      break;
    case api::Edit::set: value = given; break;
    case api::Edit::sort:
      if (value.is_array()) std::ranges::sort(value.get_ref<Json::array_t&>(), {}, recording::to_text);
      break;
  }
  field.show_text();
}

// Returns false if the field is to be ignored.
template <class Call>
bool visit_parts(Json& value, const std::string& path, std::string_view name, const Call& call) {
  std::size_t index = 0;
  for (auto part = value.begin(); value.is_structured() && part != value.end(); ++index) {
    if (value.is_array()) {
      visit_parts(*part++, recording::path_to_element(path, index), "", call);
    } else {
      const bool keep = visit_parts(*part, recording::path_to_member(path, part.key()), part.key(), call);
      part = keep ? std::next(part) : value.erase(part);
    }
  }
  return call(value, path, name);
}

}  // namespace

Hooks& hooks() {
  static Hooks& added = *new Hooks;
  return added;
}

bool Hooks::add(const api::Hook& hook) {
  const std::size_t slot = taken_++;
  if (slot >= kMost) return false;
  slots_[slot].hook = hook;
  if (hook.uri.size != 0) slots_[slot].hook.uri = strndup(hook.uri.data, hook.uri.size);
  slots_[slot].is_filled = true;
  ++counts_[static_cast<std::size_t>(hook.purpose)];
  return true;
}

std::size_t Hooks::comparing() const {
  return counts_[static_cast<std::size_t>(api::Purpose::redact)] +
         counts_[static_cast<std::size_t>(api::Purpose::normalise)];
}

template <class Action>
void Hooks::for_each(api::Purpose purpose, Action action) const {
  for (const Slot& slot : std::span(slots_).first(std::min(taken_.load(), kMost))) {
    if (slot.is_filled && slot.hook.purpose == purpose) action(slot.hook);
  }
}

void Hooks::visit(api::Purpose purpose, std::string_view uri, std::string_view root, Json& value,
                  std::vector<std::string>& secrets) const {
  if (!has(purpose)) return;
  visit_parts(value, std::string(root), root,
              [&](Json& part, const std::string& path, std::string_view name) {
                Visited field{{uri, path, name, {}, edit_field, &part}, &secrets};
                field.show_text();
                for_each(purpose, [&](const api::Hook& hook) {
                  hook.call(hook.object, static_cast<api::FieldView*>(&field));
                });
                return !field.is_ignored;
              });
}

double Hooks::sample(Text uri, double usual) const {
  api::Sampling entry{uri, usual};
  for_each(api::Purpose::sample, [&](const api::Hook& hook) { hook.call(hook.object, &entry); });
  return entry.rate;
}

const api::Hook* Hooks::for_faults(Text uri) const {
  const api::Hook* found = nullptr;
  for_each(api::Purpose::fault, [&](const api::Hook& hook) {
    if (recording::matches_glob(view(hook.uri), view(uri))) found = &hook;
  });
  return found;
}

}  // namespace plait::marks
