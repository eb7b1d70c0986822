// A campaign's summary in each of its formats, and where they go.
#pragma once

#include "campaign/summary.hpp"

namespace plait {

// An empty path asks for nothing.
struct Destinations {
  std::string junit;
  std::string html;
  std::string json;

  // Throws Error if a file could not be written, before a night is spent on it.
  void check() const;
};

// Prints the summary and writes the files. Returns the exit status.
int deliver(CampaignSummary summary, const CorpusFolder& corpus, const Destinations& destinations);

std::string write_junit(const CampaignSummary& summary, const CorpusFolder& corpus);
std::string write_json(const CampaignSummary& summary, const CorpusFolder& corpus);
// Its links to the corpus's timelines start from `folder`.
std::string write_summary_page(const CampaignSummary& summary, const CorpusFolder& corpus,
                               const std::filesystem::path& folder);

}  // namespace plait
