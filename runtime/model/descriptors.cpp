#include "model/descriptors.hpp"

#include <sys/eventfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "traffic/wire/explored/outside_link.hpp"
#include "traffic/wire/stdio_bridge.hpp"

namespace plait {
namespace {

using Kind = OpenFile::Kind;

// The kernel's limit for epoll sets inside one another.
constexpr int kDeepestNesting = 5;

std::uint64_t inode_of(const struct stat& status) { return mix(status.st_dev, status.st_ino); }

Kind kind_of_other(int number, const struct stat& status) {
  if (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode) || S_ISBLK(status.st_mode)) return Kind::plain;
  if (!S_ISCHR(status.st_mode)) return Kind::foreign;
  if (wire::is_entropy(status)) return Kind::entropy;
  return isatty(number) != 0 ? Kind::foreign : Kind::plain;
}

}  // namespace

Descriptors& Descriptors::of(Execution& execution) {
  Descriptors*& descriptors = execution.attachments.descriptors;
  if (descriptors == nullptr) descriptors = &scratch::make<Descriptors>();
  return *descriptors;
}

OpenFile*& Descriptors::entry(int number) {
  const auto position = static_cast<std::size_t>(number);
  if (position >= by_number.size()) by_number.resize(position + 1);
  return by_number[position];
}

// The C library closes descriptors behind the shims' backs, so an entry counts only while its inode matches.
OpenFile& Descriptors::find(int number) {
  struct stat status{};
  other_.kind = Kind::plain;
  if (number < 0 || fstat(number, &status) != 0) return other_;
  const auto matches = [&](const OpenFile* file) {
    return file != nullptr && file->inode == inode_of(status);
  };
  if (matches(entry(number))) return *entry(number);
  // One that came through a socket is known by its inode. The other kinds all share one.
  if (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)) {
    if (const auto twin = std::ranges::find_if(by_number, matches); twin != by_number.end()) {
      return *(entry(number) = *twin);
    }
  }
  entry(number) = nullptr;
  other_.kind = kind_of_other(number, status);
  return other_;
}

OpenFile& Descriptors::adopt(int number, Kind kind) {
  struct stat status{};
  fstat(number, &status);
  auto& file = scratch::make<OpenFile>();
  file.kind = kind;
  file.inode = inode_of(status);
  return *(entry(number) = &file);
}

void Descriptors::duplicate(int from, int to) {
  OpenFile& file = find(from);
  entry(to) = file.is_own() ? &file : nullptr;
  bypassed |= file.is_own() && to <= STDERR_FILENO;
}

void Descriptors::forget(int number) {
  entry(number) = nullptr;
  for (OpenFile* file : by_number) {
    if (file != nullptr) std::erase(file->members, number);
  }
}

bool Descriptors::fire_timers(Time now) {
  bool fired = false;
  for (std::size_t number = 0; number < by_number.size(); ++number) {
    OpenFile* timer = by_number[number];
    if (timer == nullptr || timer->expiry > now) continue;
    const Time count = timer->interval == 0 ? 1 : 1 + ((now - timer->expiry) / timer->interval);
    const bool repeats = timer->interval != 0 && timer->interval != kNever;
    timer->expiry = repeats ? timer->expiry + (count * timer->interval) : kNever;
    eventfd_write(static_cast<int>(number), count);
    fired = true;
  }
  return fired;
}

bool Descriptors::has_armed_timer() const {
  return std::ranges::any_of(by_number,
                             [](const OpenFile* file) { return file != nullptr && file->expiry != kNever; });
}

void Descriptors::look_at(int number, Outlook& outlook, int depth) {
  const OpenFile& file = find(number);
  if (file.kind == Kind::foreign) outlook.foreign = number;
  outlook.expiry = std::min(outlook.expiry, file.expiry);
  if (file.outside != nullptr) {
    outlook.expiry = std::min(outlook.expiry, file.outside->wakes_at());
    if (!file.outside->is_at_rest()) outlook.foreign = number;
  }
  if (depth == kDeepestNesting) return;
  for (const int member : file.members) look_at(member, outlook, depth + 1);
}

Descriptors::Outlook Descriptors::outlook(std::span<const pollfd> set) {
  Outlook found;
  for (const pollfd& watched : set) look_at(watched.fd, found, 0);
  return found;
}

}  // namespace plait
