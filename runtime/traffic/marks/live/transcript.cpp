#include "traffic/marks/live/transcript.hpp"

#include "traffic/marks/recorded.hpp"
#include "traffic/recording/format.hpp"

namespace plait::marks {
namespace {

constexpr std::size_t kUsualLine = 480;
constexpr std::size_t kMostHeldBack = 1 << 20;

// Lets `change` have each value that the program gave, with the first step of its paths and the mark's
// signature.
template <class Change>
void rewrite(std::string& out, std::string_view line, Change change) {
  Json fields = recording::from_text(line);
  const std::string signature = fields["signature"];
  out += '{';
  for (const std::string_view name :
       {"type", "aside", "entry", "uri", "signature", "arguments", "result", "exception", "order"}) {
    const auto value = fields.find(name);
    if (value == fields.end()) continue;
    if (name == "uri" || name == "arguments" || name == "result" || name == "exception")
      change(name, *value, signature);
    if (name != "type") out += ',';
    recording::append_key(out, name);
    recording::append_json(out, *value);
  }
  out += "}\n";
}

// Replay needs the type of an exception, and a list of arguments, whatever else is redacted.
void redact_keeping_form(const Lens& lens, std::string_view uri, std::string_view root, Json& value,
                         std::vector<std::string>& secrets) {
  const Json before = root == "result" ? Json() : value;
  lens.redact(uri, root, value, secrets);
  if (before.is_array() && !value.is_array()) value = Json::array_t(before.size(), recording::kRedacted);
  if (!before.is_object()) return;
  Json restored = before;
  for (const char* part : {"message", "value"}) {
    if (before.contains(part)) restored[part] = value.is_object() ? value[part] : Json(recording::kRedacted);
  }
  value = std::move(restored);
}

}  // namespace

void Draft::begin(const api::Mark& mark, std::int64_t id, bool aside, Text arguments) {
  text_.reserve(kUsualLine);
  text_ = recording::kRecordOpening;
  is_entry_ = mark.role == api::Role::entry;
  text_ += is_entry_ ? kEntryType : kCallType;
  text_ += aside ? R"(","aside":true,"entry":)" : R"(","entry":)";
  recording::append_integer(text_, id);
  text_ += R"(,"uri":)";
  recording::append_string(text_, view(mark.uri));
  // A signature is made of C++ names and punctuation, which need no escapes.
  text_ += R"(,"signature":")";
  text_ += view(mark.signature);
  text_ += R"(","arguments":)";
  append(arguments, is_entry_);
}

void Draft::end(bool threw, Text tape) {
  text_ += threw ? R"(,"exception":)" : R"(,"result":)";
  append(tape, !is_entry_);
}

void Draft::append(Text tape, bool is_replayed) {
  if (!append_as_json(text_, tape) || !is_replayed) return;
  text_ += R"(,"order":)";
  recording::append_json(text_, order_of(tape));
}

std::string_view Draft::line() { return text_ += "}\n"; }

Transcript::Transcript(std::shared_ptr<Destination> destination,
                       std::shared_ptr<const recording::RuleSet> rules, std::int64_t id)
    : destination_(std::move(destination)), rules_(std::move(rules)), id_(id), is_closed_(id == kOutside) {}

void Transcript::begin_entry(const api::Mark& mark, Text arguments) {
  Draft draft;
  draft.begin(mark, id_, false, arguments);
  const std::lock_guard lock(mutex_);
  uri_ = view(mark.uri);
  entry_ = std::move(draft);
}

void Transcript::end_entry(bool threw, Text tape) {
  const std::lock_guard lock(mutex_);
  if (is_closed_ || !entry_.has_begun()) return;
  Draft draft = std::exchange(entry_, {});
  draft.end(threw, tape);
  entry_ = std::move(draft);
}

void Transcript::add_call(std::string_view uri, Draft& call) {
  const std::lock_guard lock(mutex_);
  if (is_discarded_) return;
  add(uri, call.line());
  if (!is_closed_ && lines_.size() < kMostHeldBack) return;
  // The entry's own record comes last, but its secrets are needed now.
  if (!is_closed_ && entry_.has_begun()) add_only_secrets(uri_, entry_);
  write();
}

bool Transcript::redacts(std::string_view uri) const { return Lens(*rules_).redacts(uri); }

void Transcript::learn_secrets(std::string_view uri, const Draft& mark) {
  const std::lock_guard lock(mutex_);
  add_only_secrets(uri, mark);
}

void Transcript::close() {
  const std::lock_guard lock(mutex_);
  if (std::exchange(is_closed_, true) || !entry_.has_begun()) return;
  add(uri_, entry_.line());
  write();
}

void Transcript::discard() {
  const std::lock_guard lock(mutex_);
  is_closed_ = is_discarded_ = true;
}

void Transcript::leave_to_parent() {
  // Its holder, if any, is a thread that the child does not have.
  new (&mutex_) std::mutex;
  new (&lines_) std::string;
  is_closed_ = true;
}

void Transcript::add(std::string_view uri, std::string_view line) {
  const Lens lens(*rules_);
  if (!lens.redacts(uri)) {
    lines_.reserve(2 * kUsualLine);
    lines_ += line;
    return;
  }
  std::vector<std::string> found;
  rewrite(lines_, line, [&](std::string_view root, Json& value, std::string_view /*signature*/) {
    if (root != "uri") return redact_keeping_form(lens, uri, root, value, found);
    for (const auto& [begin, end] : rules_->secret_spans(uri, uri))
      found.emplace_back(uri.substr(begin, end - begin));
    value = rules_->redact_bytes(uri, uri);
  });
  for (std::string& secret : found) secrets_.add(std::move(secret));
}

void Transcript::add_only_secrets(std::string_view uri, Draft mark) {
  const std::size_t size = lines_.size();
  add(uri, mark.line());
  lines_.resize(size);
}

// A secret may turn up again in the request: in another call, a URI, or the message of an exception.
void Transcript::take_out_secrets() {
  const auto take_out = [&](std::string& text) { secrets_.take_out_of(text); };
  const std::string lines = std::exchange(lines_, {});
  for (std::string_view rest = lines; !rest.empty(); rest.remove_prefix(rest.find('\n') + 1)) {
    rewrite(lines_, rest.substr(0, rest.find('\n')),
            [&](std::string_view root, Json& value, std::string_view types) {
              const auto take_out_of = [&](Json& part) {
                recording::for_each_string(part, take_out);
                recording::for_each_key(part, [&](std::string& key) {
                  if (!names_member(types, key)) take_out(key);
                });
              };
              if (root != "exception") return take_out_of(value);
              if (value.contains("message")) take_out_of(value["message"]);
              if (value.contains("value")) recording::for_each_string(value["value"], take_out);
            });
  }
}

void Transcript::write() {
  if (!secrets_.empty()) take_out_secrets();
  destination_->write(lines_);
  lines_.clear();
}

}  // namespace plait::marks
