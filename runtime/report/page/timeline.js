// Draws a lane for each thread and a row for each event. Only the rows in view exist, so a long
// execution costs no more than a short one.

const ROW = 24;
const GUTTER = 58;
const TEXT_ROOM = 480;
const BAR = 6;

class Timeline {
  constructor(history, headline, choose) {
    Object.assign(this, { history, headline, choose, trace: history.trace, chosen: history.end });
    this.scroller = byId('scroller');
    this.scroller.addEventListener('scroll', () => this.draw());
    new ResizeObserver(() => this.layOut()).observe(this.scroller);
    this.layOut();
  }

  x(thread) {
    return this.lanesStart + (thread + 0.5) * this.lane;
  }

  y(position) {
    return (position + 0.5) * ROW;
  }

  layOut() {
    const count = this.trace.threads.length;
    const room = Math.max(20, Math.min(84, Math.floor((this.scroller.clientWidth - GUTTER - TEXT_ROOM) / count)));
    const longest = Math.max(...this.trace.threads.map(({ label }) => label.length));
    const slanted = longest * 7.4 > room;
    // Slanted names need no wide lanes, and the text has more use for the room.
    this.lane = slanted ? Math.min(room, 34) : room;
    const lanesWidth = count * this.lane + 8;
    const leastText = TEXT_ROOM - 100;
    // The text comes first if the lanes would push most of it out of view.
    const textFirst = GUTTER + lanesWidth + leastText / 2 > this.scroller.clientWidth;
    this.lanesStart = textFirst ? GUTTER + leastText : GUTTER;
    this.lanesEnd = this.lanesStart + lanesWidth;
    this.padding = textFirst ? { paddingLeft: GUTTER, paddingRight: lanesWidth + 4 } : { paddingLeft: this.lanesEnd };
    const width = GUTTER + lanesWidth + leastText;
    const names = this.trace.threads.map((_, thread) => styled(threadName(this.trace, thread),
      slanted ? { left: this.x(thread), width: 110 } : { left: this.x(thread) - this.lane / 2, width: this.lane }));
    const lanes = styled(byId('lanes'), { width, height: slanted ? 20 + Math.min(longest, 14) * 5.6 : 28 });
    lanes.className = slanted ? 'slanted' : '';
    lanes.replaceChildren(...names);
    styled(byId('canvas'), { width, height: (this.history.end + 1) * ROW });
    this.draw();
  }

  show(position) {
    this.chosen = position;
    const view = this.scroller.clientHeight - byId('lanes').offsetHeight;
    const margin = Math.min(3 * ROW, view / 2);
    const y = this.y(position);
    this.scroller.scrollTop = Math.min(y - margin, Math.max(this.scroller.scrollTop, y + margin - view));
    this.draw();
  }

  draw() {
    const first = Math.max(0, Math.floor(this.scroller.scrollTop / ROW) - 4);
    const last = Math.min(this.history.end, first + Math.ceil(this.scroller.clientHeight / ROW) + 8);
    const positions = Array.from({ length: last - first + 1 }, (_, index) => first + index);
    byId('rows').replaceChildren(...positions.map((position) => this.row(position)));

    const box = { top: first * ROW, width: this.lanesEnd, height: positions.length * ROW };
    const drawing = styled(byId('drawing'), box);
    drawing.setAttribute('viewBox', `0 ${box.top} ${box.width} ${box.height}`);
    const holds = this.history.holdsDuring(first - 1, last);
    drawing.replaceChildren(
      ...this.trace.threads.flatMap((_, thread) => this.lifeline(thread, first - 1, last, holds)),
      ...this.bars(holds),
      ...this.arrows(first, last),
      ...positions.flatMap((position) => (position === this.history.end ? this.crosses() : this.dot(position))));
  }

  row(position) {
    const { events } = this.trace;
    const event = events[position];
    const row = element('div', 'row');
    if (event) {
      const text = element('span', 'text', event.text);
      text.title = event.text;
      row.append(element('span', 'step', event.step), threadName(this.trace, event.thread), text);
      if (events[position + 1]?.preempts) row.append(element('span', 'badge', 'preempted'));
      row.append(placeOf(this.trace, event.stack));
      row.classList.toggle('marked', 'mark' in event);
      row.classList.toggle('switched', event.thread !== events[position - 1]?.thread);
    } else {
      row.append(element('span', 'text', this.headline));
      row.classList.add('ending');
    }
    row.classList.toggle('chosen', position === this.chosen);
    styled(row, { top: position * ROW, height: ROW, ...this.padding });
    return clickable(row, () => this.choose(position));
  }

  // One line for each stretch in which the thread is blocked, or is not.
  lifeline(thread, first, last, holds) {
    const { born, died } = this.history.lives[thread];
    const x = this.x(thread);
    const lines = [];
    let previous;
    for (let position = Math.max(first, born); position <= last && position < Math.min(died, this.history.end); ++position) {
      const look = this.history.stateOf(thread, position, holds).kind === 'blocked' ? 'wait' : 'life';
      if (look !== previous) lines.push(tinted(shape('line', look, { x1: x, x2: x, y1: this.y(position) }), thread));
      lines.at(-1).setAttribute('y2', this.y(position + 1));
      previous = look;
    }
    return lines;
  }

  // A lock taken inside another is drawn further out.
  bars(holds) {
    return holds.map((hold, index) => {
      const depth = holds.slice(0, index).filter((outer) => outer.thread === hold.thread && outer.to > hold.from).length;
      const top = this.y(hold.from) - 7;
      const bar = shape('rect', 'hold', {
        x: this.x(hold.thread) - BAR + Math.min(depth, 3) * (BAR + 1),
        y: top,
        width: 2 * BAR,
        height: this.y(Math.min(hold.to, this.history.end)) + 7 - top,
        rx: BAR,
      });
      return lockTinted(bar, hold.object);
    });
  }

  arrows(first, last) {
    const { events, wakeups } = this.trace;
    // The arrow ends where the wait does; the thread may only run again much later.
    const arrows = wakeups.filter(({ from }) => first <= from && from <= last).flatMap(({ from, thread }) => {
      const source = events[from].thread;
      const direction = Math.sign(thread - source);
      const [x, y] = [this.x(thread) - 2 * direction, this.y(from)];
      const look = events[from].op === 'spawn' ? 'wake creates' : 'wake';
      return [
        shape('path', look, { d: `M${this.x(source)} ${y}H${x - 6 * direction}` }),
        shape('path', 'tip', { d: `M${x} ${y}l${-7 * direction} -3.5v7z` }),
      ].map((part) => tinted(part, source));
    });
    events.forEach(({ missed, thread }, position) => {
      if (!events[missed] || missed > last || position < first) return;
      const d = `M${this.x(events[missed].thread)} ${this.y(missed)}L${this.x(thread)} ${this.y(position)}`;
      arrows.push(shape('path', 'wake stale', { d }));
    });
    return arrows;
  }

  dot(position) {
    const { thread, blocks } = this.trace.events[position];
    const r = position === this.chosen ? 5.5 : 4;
    return tinted(shape('circle', blocks ? 'dot hollow' : 'dot', { cx: this.x(thread), cy: this.y(position), r }), thread);
  }

  // On the failing thread, or in a deadlock on every thread that is stuck.
  crosses() {
    const { threads, failingThread } = this.trace;
    return threads.flatMap(({ state }, thread) => {
      const fails = failingThread === null ? state === 'blocked' || state === 'spinning' : thread === failingThread;
      const d = `M${this.x(thread) - 4} ${this.y(this.history.end) - 4}l8 8m0 -8l-8 8`;
      return fails ? shape('path', 'cross', { d }) : [];
    });
  }
}
