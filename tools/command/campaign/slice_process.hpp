// A slice under way, as the campaign sees it.
#pragma once

#include <memory>
#include <vector>

#include "campaign/child.hpp"
#include "campaign/target.hpp"
#include "corpus/slice_order.hpp"

namespace plait {

class SliceProcess {
 public:
  // `briefing` is the entries that the slice starts from.
  SliceProcess(const Target& target, const std::string& test, SliceOrder order, std::string_view briefing);

  // Becomes readable when there is news, or the process has gone.
  [[nodiscard]] int descriptor() const { return news_.number(); }
  // What has arrived since the last call.
  std::vector<CorpusEntry> take_news();
  [[nodiscard]] bool has_searched_to_its_end() const { return stream_ == SliceOrder::kFarewell; }
  Child& child() { return *child_; }

 private:
  Descriptor news_;
  std::string stream_;
  std::unique_ptr<Child> child_;
};

// Why a slice ended badly, without GoogleTest's chatter if Plait has said why.
std::string cause_of(int status, std::string_view output);

}  // namespace plait
