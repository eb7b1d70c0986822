// Says how a long search is going: in a live line on a terminal, and in an occasional plain one elsewhere.
#pragma once

#include <chrono>
#include <memory>
#include <plait/options.hpp>
#include <span>
#include <string>

#include "controller/worker.hpp"

namespace plait {

class Progress {
 public:
  Progress(std::string subject, const Options& options);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }
  void show(std::span<const std::unique_ptr<Worker>> workers);

 private:
  [[nodiscard]] std::string describe(std::span<const std::unique_ptr<Worker>> workers) const;

  std::string subject_;
  const Options& options_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  bool live_;
  bool shown_ = false;
  double next_;
};

}  // namespace plait
