#include "memory/kernel_state.hpp"

#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <algorithm>
#include <filesystem>

#include "support/error.hpp"
#include "support/hash.hpp"

namespace plait {
namespace {

std::vector<int> open_descriptors() {
  std::vector<int> numbers;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    numbers.push_back(std::stoi(entry.path().filename()));
  }
  // The listing had a descriptor of its own.
  std::erase_if(numbers, [](int number) { return fcntl(number, F_GETFD) < 0; });
  std::ranges::sort(numbers);
  return numbers;
}

// Other processes may be writing to the same open file, so only those that are read are rewound.
off_t position_to_keep(int number) {
  struct stat status{};
  const bool is_input = (fcntl(number, F_GETFL) & O_ACCMODE) != O_WRONLY && number != 1 && number != 2;
  const bool has_position =
      fstat(number, &status) == 0 && (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode));
  return is_input && has_position ? lseek(number, 0, SEEK_CUR) : -1;
}

// A position belongs to the open file, which the controller and the other workers have too.
void stop_sharing(int number, int flags, off_t position) {
  const Descriptor own(open(path_of_descriptor(number).c_str(),
                            fcntl(number, F_GETFL) & (O_ACCMODE | O_APPEND | O_NONBLOCK | O_SYNC)));
  if (own && lseek(own.number(), position, SEEK_SET) == position) dup3(own.number(), number, flags);
}

Descriptor open_own(const char* path, int flags) {
  Descriptor opened = Descriptor(open(path, flags | O_CLOEXEC)).out_of_the_way();
  if (!opened) throw_system_error(std::string("cannot open ") + path);
  return opened;
}

}  // namespace

KernelState::KernelState()
    : directory_(open_own(".", O_PATH)), statm_(open_own("/proc/self/statm", O_RDONLY)), mask_(umask(0)) {
  umask(mask_);
  descriptors_ = open_descriptors();
  for (const int number : descriptors_) {
    last_own_descriptor_ = std::max(last_own_descriptor_, number);
    if (number >= kFirstOwnDescriptor) continue;
    const int flags = (fcntl(number, F_GETFD) & FD_CLOEXEC) != 0 ? O_CLOEXEC : 0;
    const off_t position = position_to_keep(number);
    if (position >= 0) stop_sharing(number, flags, position);
    files_.push_back({number, flags, position, Descriptor::out_of_the_way(number)});
    if (!files_.back().copy) throw_system_error("cannot keep a copy of each open descriptor");
    last_own_descriptor_ = std::max(last_own_descriptor_, files_.back().copy.number());
  }
  // The fast reset opens its own afterwards.
  last_own_descriptor_ += 4;
  mappings_ = read_mappings();
  size_ = address_space_size();
}

bool KernelState::restore() {
  restore_descriptors();
  if (fchdir(directory_.number()) != 0) throw_system_error("cannot return to the working directory");
  umask(mask_);
  for (; !actions_.empty(); actions_.pop_back()) {
    sigaction(actions_.back().first, &actions_.back().second, nullptr);
  }
  return address_space_size() != size_ && drop_new_mappings();
}

void KernelState::restore_descriptors() const {
  const auto close_between = [](unsigned first, unsigned last) {
    if (first <= last && syscall(SYS_close_range, first, last, 0) != 0) throw_system_error("close_range");
  };
  int next = 0;
  for (const OpenFile& file : files_) {
    if (file.number > next) close_between(next, file.number - 1);
    dup3(file.copy.number(), file.number, file.flags);
    if (file.position >= 0) lseek(file.number, file.position, SEEK_SET);
    next = file.number + 1;
  }
  close_between(next, kFirstOwnDescriptor - 1);
  close_between(last_own_descriptor_ + 1, ~0U);
}

void KernelState::remember_action(int signal) {
  struct sigaction action{};
  if (sigaction(signal, nullptr, &action) == 0) actions_.emplace_back(signal, action);
}

bool KernelState::is_lasting(Range range) const {
  return layout::kAll.overlaps(range) ||
         std::ranges::any_of(mappings_, [&](const Mapped& mapped) { return mapped.range.overlaps(range); });
}

std::string KernelState::address_space_size() const {
  char text[32] = {};
  if (pread(statm_.number(), text, sizeof text - 1, 0) < 0)
    throw_system_error("cannot read /proc/self/statm");
  return {text, std::find(text, std::end(text) - 1, ' ')};
}

// This also catches the mappings that the C library makes for itself, as in dlopen and setlocale.
bool KernelState::drop_new_mappings() {
  std::vector<Range> added;
  for (const Mapped& mapped : read_mappings()) added.push_back(mapped.range);
  for (const Mapped& mapped : mappings_) added = without(added, mapped.range);
  for (const Range range : added) munmap(pointer_to(range.begin), range.size());
  size_ = address_space_size();
  return !added.empty();
}

}  // namespace plait
