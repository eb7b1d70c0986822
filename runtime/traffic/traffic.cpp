#include "traffic/traffic.hpp"

#include "options/table.hpp"
#include "support/hash.hpp"
#include "traffic/recording/reader.hpp"
#include "traffic/wire/seal.hpp"

namespace plait {

std::unique_ptr<Traffic> Traffic::load(const Options& options) {
  if (options.traffic.size == 0) return nullptr;
  const std::string rules(view_of(options.traffic_rules));
  return std::make_unique<Traffic>(std::string(view_of(options.traffic)), recording::RuleSet::read(rules));
}

Traffic::Traffic(std::string path, recording::RuleSet rules)
    : path_(std::move(path)), rules_(std::move(rules)) {
  recording::Reader reader(path_);
  while (std::optional<recording::Record> record = reader.next()) {
    const std::string text = record->type + recording::to_text(record->fields);
    fingerprint_ = hash_bytes(text.data(), text.size(), fingerprint_);
    transcript_.add(*record);
    marks_.add(*record);
  }
  transcript_.finish(rules_);
  marks_.seal();
  // A token holds it, and should stay short.
  fingerprint_ = (fingerprint_ >> 29) | 1;
  notice_ = reader.notice();
  current_ = this;
}

void Traffic::seal_worker() {
  if (current_ != nullptr) wire::seal::close_off();
}

Traffic::~Traffic() { current_ = nullptr; }

}  // namespace plait
