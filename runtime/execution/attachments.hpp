// The parts of the layers above that last for one execution. They are made on first use.
#pragma once

namespace plait {

class Arenas;
class RaceDetector;
class Variable;
class WeakMemory;
struct Process;
struct Descriptors;
class WireReplay;
class MarkReplay;

struct Attachments {
  Arenas* arenas = nullptr;
  RaceDetector* races = nullptr;
  Variable* spare_variables = nullptr;  // the race detector's
  WeakMemory* memory = nullptr;
  Process* process = nullptr;
  Descriptors* descriptors = nullptr;
  WireReplay* wire = nullptr;
  MarkReplay* marks = nullptr;
  bool sees_all_order = true;  // until a call after which libstdc++ may order any threads
  bool locks_streams = false;  // with flockfile
  bool is_exiting = false;
  bool runs_model = false;  // the sequential model of a linearizability check
};

}  // namespace plait
