#include "samples.hpp"

#include "script.hpp"

namespace plait::test {

Findings lock_cycle() {
  Script script(FailureKind::deadlock);
  ObjectIndex a = script.object("a");
  ObjectIndex b = script.object("b");
  ThreadNumber left = script.spawn("left");
  ThreadNumber right = script.spawn("right");
  script.act(left, Op::lock, a);
  script.act(right, Op::lock, b).preempts = true;
  script.block(left, Op::lock, b);
  script.block(right, Op::lock, a);
  script.block(0, Op::join).joins = left;
  script.trace.objects[a].holders = {left};
  script.trace.objects[b].holders = {right};
  return script.findings();
}

Findings starved_buffer(int sections) {
  Script script(FailureKind::deadlock);
  ObjectIndex mutex = script.object("buffer.mutex_");
  ObjectIndex changed = script.object("buffer.changed_", ObjectKind::condition_variable);
  for (const char* role : {"put", "put", "put", "get", "get"}) script.spawn(role);
  // A fixed but irregular order of threads, in which nothing folds.
  std::uint32_t order = 1;
  for (int section = 0; section < sections - 5; ++section) {
    order = order * 1664525 + 1013904223;
    ThreadNumber thread = 1 + (order >> 16) % 5;
    script.act(thread, Op::lock, mutex);
    script.act(thread, Op::notify_one, changed).others = {1 + (thread + (order >> 24) % 4) % 5};
    script.act(thread, Op::unlock, mutex);
  }
  for (ThreadNumber thread = 1; thread <= 5; ++thread) {
    script.act(thread, Op::lock, mutex);
    script.act(thread, Op::wait, changed).released = mutex;
    script.block(thread, Op::wait, changed);
  }
  script.block(0, Op::join).joins = 1;
  return script.findings();
}

Findings unlucky_assertion() {
  Script script(FailureKind::assertion, "Expected: sum == 11\n  Actual: 5");
  ObjectIndex mutex = script.object("tally.mutex");
  ObjectIndex complete = script.object("tally.complete", ObjectKind::condition_variable);
  ObjectIndex ready = script.object("ready", ObjectKind::atomic);
  ThreadNumber worker = script.spawn("worker");
  script.act(0, Op::lock, mutex);
  script.act(0, Op::wait, complete).released = mutex;
  script.act(worker, Op::note).text = "part = 5";
  std::size_t store = script.trace.events.size();
  script.act(worker, Op::store, ready).value = 1;
  script.act(worker, Op::timeout).unlucky = true;
  script.act(0, Op::spurious_wakeup, complete);
  script.act(0, Op::lock, mutex);
  script.act(0, Op::unlock, mutex);
  Event& load = script.act(0, Op::load, ready);
  load.text = "relaxed";
  load.missed = store;
  script.fail(0);
  script.trace.output = "collecting\nsum is 5\n";
  return script.findings();
}

Findings awkward_texts() {
  Script script(FailureKind::assertion, kAwkwardText);
  ThreadNumber thread = script.spawn(kAwkwardText);
  script.act(thread, Op::lock, script.object(kAwkwardText));
  script.act(thread, Op::note).text = kAwkwardText;
  script.trace.evidence.push_back({kAwkwardText, thread, script.here()});
  script.trace.output = kAwkwardText;
  script.fail(thread);  // </script><img src=x> is source text too
  Findings findings = script.findings();
  findings.subject = kAwkwardText;
  findings.notes = {kAwkwardText};
  findings.observations[kAwkwardText][kAwkwardText] = 1;
  return findings;
}

Findings verified() {
  return {.subject = "./program",
          .verdict = Verdict::verified,
          .strategy = "dfs",
          .seed = 7,
          .executions = 1680,
          .steps = 52000,
          .states = 86,
          .seconds = 0.25,
          .hooks = true,
          .bounds = {"at most 2 spurious wakeups"},
          .observations = {{"winner", {{"left", 1000}, {"right", 680}}}}};
}

}  // namespace plait::test
