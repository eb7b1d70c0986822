#include "report/report.hpp"

#include "report/json/formats.hpp"
#include "report/page/page.hpp"
#include "report/story/failure_place.hpp"
#include "report/story/story.hpp"
#include "report/text/terminal.hpp"

namespace plait {

Report::Report(const Findings& findings)
    : findings_(findings), story_(findings.trace ? std::make_unique<Story>(*findings.trace) : nullptr) {}

Report::~Report() = default;

std::string Report::text(bool colour) const { return write_text(findings_, story_.get(), colour); }

std::string Report::json() const { return write_result(findings_, story_.get()); }

std::string Report::html() const { return write_page(write_page_data(findings_, story_.get())); }

std::string Report::chrome_trace() const { return write_chrome_trace(findings_, story_.get()); }

std::string Report::place() const {
  return findings_.failure && story_ != nullptr ? failure_place(findings_.failure->kind, *story_) : "";
}

}  // namespace plait
