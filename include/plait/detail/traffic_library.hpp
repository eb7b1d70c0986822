// The calls from marks into whichever of Plait's libraries is loaded. Only plain data crosses, so any C++
// library can be on either side, and they are looked up by name, so a program needs neither library to run.
#pragma once

#include <cstddef>
#include <cstdint>
#include <plait/options.hpp>

namespace plait::traffic::detail {

// A value crosses as a tape: each part is one of these, and then its bytes.
enum class Tag : char {
  null = 'n',
  yes = 't',
  no = 'f',
  integer = 'i',  // 8 bytes, as for the next two
  natural = 'u',
  real = 'd',
  text = 's',       // 8 bytes of size, and then the text
  type_name = 'm',  // the same, from std::type_info
  redacted = 'r',
  buckets = 'b',  // 8 bytes, before a hashed container
  list = '[',
  bag = '<',     // a list whose order means nothing
  object = '{',  // a text before each member
  close = ')',
};

enum class Role : std::uint8_t { entry, call, read };

enum class Action : std::uint8_t { run, returns, throws, misses, fails, times_out };

// One invocation of a mark.
struct Mark {
  Role role = Role::call;
  Text uri;
  Text signature;  // as in (string,int32)->bool

  Action action = Action::run;
  Text reply;  // a tape, or the message of a miss; it lasts until close()
  // The part of the recorded result that a read delivers.
  std::size_t from = 0;
  std::size_t to = ~std::size_t{0};

  void* kept[3] = {};  // the library's
};

// One recorded entry that a Player is replaying.
struct Play {
  std::size_t number = 0;
  Text parameters;  // of the handler, as in (string,int32)

  Text arguments;        // a tape, or nothing if the entry cannot be replayed
  Text report;           // its differences; both last until close_play()
  bool excused = false;  // an exception that came out of the entry is dealt with

  void* kept = nullptr;  // the library's
};

enum class Edit : std::uint8_t { redact, redact_part, ignore, set, sort };

struct FieldView {
  Text uri;
  Text path;
  Text name;
  Text text;
  void (*edit)(FieldView& field, Edit edit, Text with) = nullptr;
  void* value = nullptr;
};

struct Sampling {
  Text uri;
  double rate = 1;
};

enum class Purpose : std::uint8_t { redact, normalise, sample, fault };

struct Hook {
  Purpose purpose = Purpose::redact;
  Text uri;     // of a fault: the pattern of the calls that it is for
  Text result;  // and the type that it returns, if any
  void (*call)(void* object, void* subject) = nullptr;
  void* object = nullptr;
};

struct Library {
  const volatile bool* is_on;

  // Returns false if the mark has only to run its body. Either way, close() follows.
  bool (*open)(Mark& mark);
  void (*begin)(Mark& mark, Text arguments);
  void (*end)(Mark& mark, bool threw, Text tape);
  // The program cannot take the reply. It becomes a miss.
  void (*reject)(Mark& mark, Text why);
  void (*close)(Mark& mark);
  bool (*is_named)(const char* type_info_name, Text recorded);

  // A context is held until release(). Null holds that of the calling thread.
  void* (*hold)(void* context);
  void (*release)(void* context);
  // Gives the thread a context, and returns what `resume` needs to put the earlier one back.
  void* (*adopt)(void* context);
  void (*resume)(void* earlier);

  void (*add_hook)(const Hook& hook);
  const Hook* (*fault_hook)(Text uri);

  bool (*is_replaying)();
  std::size_t (*count_entries)();
  Text (*uri_of_entry)(std::size_t number);
  void (*open_play)(Play& play);
  void (*end_play)(Play& play);
  void (*close_play)(Play& play);

  // The problem lasts until the recording is stopped.
  void* (*start_recording)(Text path, double sample, Text rules);
  Text (*recording_problem)(void* recording);
  void (*stop_recording)(void* recording);
};

}  // namespace plait::traffic::detail

// The number in the name is the version of all the above.
extern "C" __attribute__((visibility("default"))) const plait::traffic::detail::Library* plait_marks_live_1();
