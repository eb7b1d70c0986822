#include "traffic/wire/live/readings.hpp"

#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>

#include "support/hash.hpp"
#include "traffic/wire/live/questions.hpp"

namespace plait::live {
namespace {

using wire::ReadingLog;
using wire::StreamPlace;

constexpr std::int64_t kSecond = 1'000'000'000;
constexpr std::size_t kLongestEntry = 1 << 16;
constexpr int kClocks = 12;
// No machine has been up for so many seconds, and the wall clock has long passed them.
constexpr time_t kEarliestWallTime = 900'000'000;
constexpr time_t kLatestDeadline = 8'000'000'000;

enum Domain : std::uint8_t { wall, steady, other };

struct Cursor {
  bool is_found = false;
  std::string_view left;
  std::optional<std::int64_t> lead;  // of its last replayed reading over the real one
  std::int64_t last = 0;
};

struct ThreadReadings {
  std::uint64_t lineage = wire::kBeforeMain;
  std::uint64_t chapter = 0;
  std::array<Cursor, kClocks + 5> cursors{};
  std::array<std::optional<std::int64_t>, other + 1> leads{};
};

[[gnu::tls_model("initial-exec")]] constinit thread_local ThreadReadings own;

ReadingLog* log = nullptr;
std::uint32_t process_number = 0;
const char* streams = nullptr;
std::span<const StreamPlace> places;
// The latest of any thread.
std::array<std::atomic<std::int64_t>, other + 1> leads;

bool is_observed() { return thread_flags.unobserved == 0 && thread_flags.marked == 0 && is_on(); }

// Executions have a steady clock and a pace of their own, so only these two have chapters.
bool has_chapters(int source) { return wire::is_steady_clock(source) || source == wire::sources::kPace; }

wire::StreamName name_of(int source) {
  return {own.chapter != 0 && has_chapters(source) ? mix(~own.lineage, own.chapter) : own.lineage, source};
}

std::size_t place_of(int source) {
  return source < kClocks ? source : source - wire::sources::kTime + kClocks;
}

void append(int source, const void* bytes, std::size_t size) {
  const ReadingLog::Entry entry{name_of(source), process_number, static_cast<std::uint32_t>(size)};
  do {
    const ReadingLog::Lock lock(*log);
    if (log->size + sizeof entry + size > sizeof log->bytes) continue;
    std::memcpy(log->bytes + log->size, &entry, sizeof entry);
    std::memcpy(log->bytes + log->size + sizeof entry, bytes, size);
    std::atomic_signal_fence(std::memory_order_release);
    log->size += sizeof entry + size;
    return;
  } while (ask("log is full", {}));
}

Cursor& cursor_of(int source) {
  Cursor& cursor = own.cursors.at(place_of(source));
  if (std::exchange(cursor.is_found, true)) return cursor;
  const wire::StreamName name = name_of(source);
  const auto place = std::ranges::lower_bound(places, name, {}, &StreamPlace::stream);
  if (place != places.end() && place->stream == name) cursor.left = {streams + place->offset, place->size};
  return cursor;
}

std::size_t take(Cursor& cursor, void* bytes, std::size_t size) {
  const std::size_t taken = cursor.left.copy(static_cast<char*>(bytes), size);
  cursor.left.remove_prefix(taken);
  return taken;
}

std::int64_t lead_of(Domain domain) {
  return own.leads[domain].value_or(leads[domain].load(std::memory_order_relaxed));
}

timespec to_timespec(std::int64_t time) { return {time / kSecond, time % kSecond}; }

}  // namespace

void begin_readings(const wire::Message* welcome) {
  set_lineage(own.lineage);
  places = {};
  if (welcome == nullptr || welcome->files.empty()) return;
  const int file = welcome->files.front().number();
  const recording::Json& fields = welcome->fields;
  if (!fields.contains("streams")) {
    process_number = fields["number"];
    if (log != nullptr) return;
    void* mapped = mmap(nullptr, sizeof *log, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (mapped != MAP_FAILED) log = static_cast<ReadingLog*>(mapped);
    return;
  }
  leads[wall] = fields["wall lead"].get<std::int64_t>();
  leads[steady] = fields["steady lead"].get<std::int64_t>();
  struct stat status{};
  fstat(file, &status);
  void* mapped = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
  if (mapped == MAP_FAILED) return;
  streams = static_cast<const char*>(mapped);
  places = {static_cast<const StreamPlace*>(mapped), fields["streams"].get<std::size_t>()};
}

std::uint64_t lineage() { return own.lineage; }

void set_lineage(std::uint64_t lineage) {
  own.lineage = lineage;
  own.chapter = 0;
  own.cursors = {};
}

void begin_thread(std::uint64_t lineage) { own.lineage = lineage; }

void begin_chapter() {
  if (!is_observed()) return;
  ++own.chapter;
  for (const int source :
       {CLOCK_MONOTONIC, CLOCK_MONOTONIC_COARSE, CLOCK_MONOTONIC_RAW, CLOCK_BOOTTIME, wire::sources::kPace}) {
    own.cursors.at(place_of(source)).is_found = false;
    own.cursors.at(place_of(source)).left = {};
  }
}

void record_beat(std::int64_t beat) {
  if (!is_observed() || log == nullptr) return;
  const Unobserved busy;
  append(wire::sources::kPace, &beat, sizeof beat);
}

std::optional<std::int64_t> peek_beat() {
  std::int64_t beat = 0;
  const bool is_there =
      is_observed() &&
      cursor_of(wire::sources::kPace).left.copy(reinterpret_cast<char*>(&beat), sizeof beat) == sizeof beat;
  return is_there ? std::optional(beat) : std::nullopt;
}

void drop_beat() {
  std::int64_t beat = 0;
  take(cursor_of(wire::sources::kPace), &beat, sizeof beat);
}

void drop_all_beats() { cursor_of(wire::sources::kPace).left = {}; }

timespec pass_time(int source, timespec real) {
  if (source < 0 || (source >= kClocks && !wire::is_wall_clock(source)) || !is_observed()) return real;
  const Unobserved busy;
  const std::int64_t now = (real.tv_sec * kSecond) + real.tv_nsec;
  if (is_recording()) {
    if (log != nullptr) append(source, &now, sizeof now);
    return real;
  }
  const Domain domain = wire::is_wall_clock(source) ? wall : wire::is_steady_clock(source) ? steady : other;
  Cursor& cursor = cursor_of(source);
  if (std::int64_t recorded = 0; take(cursor, &recorded, sizeof recorded) == sizeof recorded) {
    cursor.lead = recorded - now;
    if (domain != other) leads[domain].store(recorded - now, std::memory_order_relaxed);
  }
  // Past its recorded readings, a clock runs on from the last.
  if (!cursor.lead) cursor.lead = domain != other ? lead_of(domain) : 0;
  own.leads[domain] = cursor.lead;
  cursor.last = domain == steady ? std::max(cursor.last, now + *cursor.lead) : now + *cursor.lead;
  return to_timespec(cursor.last);
}

void pass_entropy(void* bytes, std::size_t size) {
  if (!is_observed()) return;
  const Unobserved busy;
  if (is_replaying()) {
    Cursor& cursor = cursor_of(wire::entropy_source);
    take(cursor.left.data() != nullptr ? cursor : cursor_of(wire::sources::kEntropy), bytes, size);
  }
  for (std::size_t done = 0; log != nullptr && done < size; done += kLongestEntry)
    append(wire::entropy_source, static_cast<const char*>(bytes) + done,
           std::min(size - done, kLongestEntry));
}

timespec real_deadline(const timespec& moment) {
  const bool is_usual =
      moment.tv_sec > 0 && moment.tv_sec < kLatestDeadline && moment.tv_nsec >= 0 && moment.tv_nsec < kSecond;
  if (!is_usual || !is_observed() || !is_replaying()) return moment;
  const std::int64_t lead = lead_of(moment.tv_sec >= kEarliestWallTime ? wall : steady);
  return to_timespec(std::max<std::int64_t>((moment.tv_sec * kSecond) + moment.tv_nsec - lead, 1));
}

}  // namespace plait::live
