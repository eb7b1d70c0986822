#include "execution/shared_clock.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "memory/scratch.hpp"
#include "support/copy.hpp"

namespace plait {

struct SharedClock::Ledger {
  struct Change {
    std::uint32_t entry;
    std::uint32_t before;
    std::uint32_t after;
    std::uint32_t previous;  // the version that the entry's change before this one made, or 0
  };

  explicit Ledger(std::size_t size)
      : times(scratch::make_array<std::uint32_t>(size), size),
        changed_at(scratch::make_array<std::uint32_t>(size)),
        log(static_cast<Change*>(scratch::allocate(2 * size * sizeof(Change)))) {}

  [[nodiscard]] bool is_full() const { return newest - oldest == 2 * times.size(); }
  // The changes that lead from one version to another.
  [[nodiscard]] std::span<const Change> changes(std::uint32_t from, std::uint32_t to) const {
    return {log + (from - oldest), log + (to - oldest)};
  }

  std::span<std::uint32_t> times;  // in the newest version
  std::uint32_t* changed_at;
  Change* log;
  std::uint32_t lineage = 0;
  std::uint32_t oldest = 0;
  std::uint32_t newest = 0;
  std::uint32_t users = 0;
  bool is_continued = false;  // another ledger has the lineage's next version
  Ledger* next_spare = nullptr;
};

namespace {

constexpr std::size_t kSmallestLedger = 64;

int class_of(std::size_t size) { return std::countr_zero((size | kMaxThreads) / kSmallestLedger) % 8; }

// Room for old versions. One execution runs at a time.
std::uint32_t room_for_mine[kMaxThreads];
std::uint32_t room_for_theirs[kMaxThreads];

// Whether the first has some time that is later than the second's.
bool is_ahead(std::span<const std::uint32_t> first, std::span<const std::uint32_t> second) {
  static constexpr std::uint32_t kZeros[kSmallestLedger] = {};
  // The youngest threads are the likeliest to differ.
  for (std::size_t end = first.size(); end != 0; end -= kSmallestLedger) {
    const std::size_t block = end - kSmallestLedger;
    const std::uint32_t* other = block < second.size() ? &second[block] : kZeros;
    if (std::memcmp(&first[block], other, sizeof kZeros) == 0) continue;
    std::uint32_t raised[kSmallestLedger];
    std::memcpy(raised, other, sizeof raised);
    raise_times<kSmallestLedger>(raised, &first[block]);
    if (std::memcmp(raised, other, sizeof raised) != 0) return true;
  }
  return false;
}

}  // namespace

SharedClock& SharedClock::operator=(const SharedClock& other) {
  if (this == &other) return *this;
  share(other.ledger_, other.version_);
  ahead_entry_ = other.ahead_entry_;
  ahead_time_ = other.ahead_time_;
  included_ = other.included_;
  return *this;
}

std::uint32_t SharedClock::operator[](std::uint32_t entry) const {
  return std::max(entry == ahead_entry_ ? ahead_time_ : 0, in_ledger(entry));
}

std::uint32_t SharedClock::in_ledger(std::uint32_t entry) const {
  if (ledger_ == nullptr || entry >= ledger_->times.size()) return 0;
  std::uint32_t time = ledger_->times[entry];
  for (std::uint32_t version = ledger_->changed_at[entry]; version > version_;) {
    const Ledger::Change& change = ledger_->changes(version - 1, version).front();
    time = change.before;
    version = change.previous;
  }
  return time;
}

std::span<const std::uint32_t> SharedClock::values(std::span<std::uint32_t> room) const {
  if (ledger_ == nullptr) return {};
  if (version_ == ledger_->newest) return ledger_->times;
  copy_array(ledger_->times, room.data());
  const std::span<const Ledger::Change> changes = ledger_->changes(version_, ledger_->newest);
  std::for_each(changes.rbegin(), changes.rend(),
                [&](const Ledger::Change& change) { room[change.entry] = change.before; });
  return room.first(ledger_->times.size());
}

void SharedClock::share(Ledger* ledger, std::uint32_t version) {
  version_ = version;
  if (ledger == ledger_) return;
  if (ledger != nullptr) ++ledger->users;
  Ledger* old = std::exchange(ledger_, ledger);
  if (old != nullptr && --old->users == 0)
    old->next_spare = std::exchange(pool_->spare[class_of(old->times.size())], old);
}

// It starts a lineage of its own.
void SharedClock::move_to_new_ledger(std::size_t size) {
  const std::span<const std::uint32_t> mine = values(room_for_mine);
  size = std::bit_ceil(std::max({size, mine.size(), kSmallestLedger}));
  Ledger*& spare = pool_->spare[class_of(size)];
  Ledger& fresh = spare != nullptr ? *std::exchange(spare, spare->next_spare) : scratch::make<Ledger>(size);
  for (const Ledger::Change& change : fresh.changes(fresh.oldest, fresh.newest))
    fresh.changed_at[change.entry] = 0;
  std::fill(copy_array(mine, fresh.times.data()), std::to_address(fresh.times.end()), 0);
  fresh.lineage = ++pool_->lineages;
  fresh.oldest = fresh.newest = version_;
  fresh.is_continued = false;
  share(&fresh, version_);
}

void SharedClock::append(std::uint32_t entry, std::uint32_t time) {
  const bool is_newest = ledger_ != nullptr && version_ == ledger_->newest && !ledger_->is_continued;
  if (!is_newest) {
    move_to_new_ledger(entry + 1);
  } else if (ledger_->is_full() || entry >= ledger_->times.size()) {
    const std::uint32_t lineage = ledger_->lineage;
    ledger_->is_continued = true;
    move_to_new_ledger(entry + 1);
    ledger_->lineage = lineage;
  }
  Ledger& ledger = *ledger_;
  ledger.log[version_ - ledger.oldest] = {entry, ledger.times[entry], time, ledger.changed_at[entry]};
  ledger.times[entry] = time;
  ledger.changed_at[entry] = ledger.newest = ++version_;
}

void SharedClock::set_own(std::uint32_t entry, std::uint32_t time) {
  if (ahead_entry_ != entry && ahead_time_ > in_ledger(ahead_entry_)) append(ahead_entry_, ahead_time_);
  ahead_entry_ = entry;
  ahead_time_ = time;
}

void SharedClock::join(const SharedClock& other) {
  if (other.ledger_ != nullptr) join_ledger(other);
  if (other.ahead_time_ <= (*this)[other.ahead_entry_]) return;
  if (ahead_entry_ == other.ahead_entry_ || ahead_time_ <= in_ledger(ahead_entry_)) {
    ahead_entry_ = other.ahead_entry_;
    ahead_time_ = other.ahead_time_;
  } else {
    append(other.ahead_entry_, other.ahead_time_);
  }
}

void SharedClock::join_ledger(const SharedClock& other) {
  const Ledger& theirs = *other.ledger_;
  if (ledger_ == nullptr || ledger_->lineage == theirs.lineage) {
    if (ledger_ == nullptr || version_ < other.version_) share(other.ledger_, other.version_);
    return;
  }
  // As when a thread gives back a lock that it has taken.
  if (other.included_.lineage == ledger_->lineage && other.included_.number >= version_) {
    share(other.ledger_, other.version_);
    return;
  }
  const bool is_known = included_.lineage == theirs.lineage;
  if (is_known && other.version_ <= included_.number) return;
  if (is_known && included_.number >= theirs.oldest &&
      other.version_ - included_.number <= theirs.times.size() / 16) {
    for (const Ledger::Change& change : theirs.changes(included_.number, other.version_)) {
      if (change.after > in_ledger(change.entry)) append(change.entry, change.after);
    }
  } else {
    join_unrelated(other);
  }
  included_ = {theirs.lineage, other.version_};
}

void SharedClock::join_unrelated(const SharedClock& other) {
  const std::span<const std::uint32_t> mine = values(room_for_mine);
  const std::span<const std::uint32_t> theirs = other.values(room_for_theirs);
  if (!is_ahead(mine, theirs)) {
    share(other.ledger_, other.version_);
  } else if (is_ahead(theirs, mine)) {
    move_to_new_ledger(theirs.size());
    for (std::size_t block = 0; block < theirs.size(); block += kSmallestLedger)
      raise_times<kSmallestLedger>(&ledger_->times[block], &theirs[block]);
  }
}

}  // namespace plait
