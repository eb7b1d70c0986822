// Answers what each thread was doing after any event. Position `end`, one past the last event, is the
// state in which the execution stopped.

// How many of the ascending `positions` are at or before `position`.
function countUpTo(positions, position) {
  let low = 0;
  let high = positions.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (positions[middle] <= position) low = middle + 1;
    else high = middle;
  }
  return low;
}

class History {
  constructor(trace) {
    this.trace = trace;
    this.end = trace.events.length;
    this.lives = trace.threads.map(({ state }) => ({
      positions: [],
      born: -1,
      died: state === 'finished' ? -1 : Infinity,
    }));
    trace.events.forEach((event, position) => {
      const life = this.lives[event.thread];
      life.positions.push(position);
      if (life.died !== Infinity) life.died = position;
      if (event.op === 'spawn') for (const child of event.others ?? []) this.lives[child].born = position;
    });
    this.holds = trace.holds.map((hold) => ({ ...hold, from: hold.from ?? -1, to: hold.to ?? Infinity }));
    // For each event that blocked its thread, the event that woke it.
    this.wokenAt = new Map();
    for (const { from, thread } of trace.wakeups) {
      const last = this.previous(thread, from);
      if (!this.wokenAt.has(last)) this.wokenAt.set(last, from);
    }
  }

  // The thread's last event at or before `position`, and its first one after.
  previous(thread, position) {
    const { positions } = this.lives[thread];
    return positions[countUpTo(positions, position) - 1];
  }

  next(thread, position) {
    const { positions } = this.lives[thread];
    return positions[countUpTo(positions, position)];
  }

  holdsDuring(first, last) {
    return this.holds.filter((hold) => hold.from <= last && hold.to > first);
  }

  // `holds` must include those in force at `position`. The kind is running, ready, blocked or absent.
  stateOf(thread, position, holds) {
    const { events, threads, objects, failingThread, failingStack } = this.trace;
    const life = this.lives[thread];
    if (position < life.born) return { kind: 'absent', text: 'not yet created', stack: 0 };
    if (position === this.end) {
      if (thread === failingThread) return { kind: 'blocked', text: 'fails here', stack: failingStack };
      const { state, text, stack } = threads[thread];
      return { kind: { runnable: 'ready', finished: 'absent' }[state] ?? 'blocked', text, stack };
    }
    const previous = this.previous(thread, position);
    const last = events[previous];
    if (previous === position && !last.blocks) return { kind: 'running', text: last.text, stack: last.stack };
    if (position > life.died) return { kind: 'absent', text: 'finished', stack: 0 };
    if (last?.blocks && !(this.wokenAt.get(previous) <= position)) {
      return { kind: 'blocked', text: last.text, stack: last.stack };
    }

    // A trace records an operation when it completes, so what a thread waits for is its next event.
    const coming = events[this.next(thread, position)];
    const { op, object, stack } = coming ?? threads[thread];
    const joined = coming ? coming.others?.[0] : threads[thread].joins;
    if (op === 'join' && position < this.lives[joined]?.died) {
      return { kind: 'blocked', text: `joining ${threads[joined].label}`, stack };
    }
    const holder = ['lock', 'lock_shared', 'once'].includes(op) && holds.find((hold) =>
      hold.object === object && hold.thread !== thread && hold.from <= position && position < hold.to &&
      !(op === 'lock_shared' && events[hold.from]?.op === 'lock_shared'));
    if (holder) {
      return { kind: 'blocked', text: `waiting for ${objects[object]} (held by ${threads[holder.thread].label})`, stack };
    }
    return { kind: 'ready', text: coming ? `next: ${coming.text}` : 'able to run', stack };
  }
}
