// Fills the parts of the page around the timeline: the summary, the source and the threads' states.

function showSummary(data) {
  document.title = `${data.headline} - Plait`;
  byId('verdict').textContent = data.verdict;
  byId('verdict').className = data.verdict;
  byId('headline').textContent = data.headline;
  byId('subject').textContent = data.subject;
  byId('cause').classList.toggle('table', data.kind === 'not-linearizable');
  byId('cause').append(...data.cause.map((line) => element('div', '', line)));
  byId('search').append(...data.search.map((line) => element('div', '', line)));
  byId('command').textContent = data.command;
  byId('replay').hidden = data.command === '';
  const row = (tag, ...cells) => element('tr', '', ...cells.map((cell) => element(tag, '', cell)));
  for (const [label, counts] of Object.entries(data.observations)) {
    const rows = Object.entries(counts).map(([value, count]) => row('td', value, count.toLocaleString('en')));
    byId('observations').append(element('table', 'card', row('th', label, 'times'), ...rows));
  }
}

class Panels {
  constructor(history, exhibits) {
    this.history = history;
    this.trace = history.trace;
    this.sources = new Map(this.trace.sources.map(({ file, lines }) => [file, new Map(lines)]));
    byId('output').textContent = this.trace.output;
    byId('output-card').hidden = this.trace.output === '';
    if (this.trace.omitted > 0) {
      byId('search').append(element('div', '', `The first ${this.trace.omitted.toLocaleString('en')} steps were not kept.`));
    }
    // The headline already says where the failing thread is.
    for (const { caption, stack } of exhibits.slice(this.trace.failingThread === null ? 0 : 1)) {
      const link = element('button', 'link', this.trace.stacks[stack].frames[0]?.full ?? '');
      byId('cause').append(element('div', '', `${caption}: `, clickable(link, () => this.showSource(caption, stack))));
    }
  }

  show(position, thread = this.threadOfInterest(position)) {
    const holds = this.history.holdsDuring(position, position);
    const states = this.trace.threads.map((_, number) => this.history.stateOf(number, position, holds));
    byId('threads').replaceChildren(...states.map((state, number) => {
      const locks = holds.filter((hold) => hold.thread === number).flatMap(({ object }) =>
        [' ', lockTinted(element('span', 'lock', `holds ${this.trace.objects[object]}`), object)]);
      const row = element('div', 'state', threadName(this.trace, number),
        element('span', '', element('span', 'doing', state.text), ' ', placeOf(this.trace, state.stack), ...locks));
      row.classList.toggle('chosen', number === thread);
      row.classList.toggle('idle', state.kind === 'absent');
      row.classList.toggle('stuck', state.kind === 'blocked' && position === this.history.end);
      return clickable(row, () => this.show(position, number));
    }));
    const list = byId('threads');
    const { offsetTop, offsetHeight } = list.children[thread];
    list.scrollTop = Math.min(offsetTop, Math.max(list.scrollTop, offsetTop + offsetHeight - list.clientHeight));
    byId('source').classList.toggle('failing', position === this.history.end);
    this.showSource(threadName(this.trace, thread), states[thread].stack);
  }

  // At the end of a deadlock, a thread that merely joins another explains the least.
  threadOfInterest(position) {
    const { events, threads, failingThread } = this.trace;
    const stuck = threads.findIndex(({ state, joins }) => state !== 'finished' && joins === null);
    return events[position]?.thread ?? failingThread ?? Math.max(stuck, 0);
  }

  showSource(caption, stack, depth = 0) {
    const { frames, inside } = this.trace.stacks[stack];
    const frame = frames[depth];
    byId('source-title').replaceChildren(caption, ' ', element('span', 'place', frame?.full ?? ''));
    const buttons = frames.map(({ full }, index) =>
      clickable(element('button', index === depth ? 'chosen' : '', full), () => this.showSource(caption, stack, index)));
    byId('frames').replaceChildren(...(inside ? [element('div', 'faint', inside)] : []), ...buttons);

    const lines = this.sources.get(frame?.file);
    if (!lines?.has(frame.line)) {
      const reason = frame?.line ? `${frame.file} could not be read.` : 'There is no source line for this.';
      byId('source').replaceChildren(element('p', 'faint', reason));
      return;
    }
    const numbers = Array.from({ length: 13 }, (_, index) => frame.line - 6 + index).filter((number) => lines.has(number));
    byId('source').replaceChildren(...numbers.map((number) =>
      element('div', number === frame.line ? 'chosen' : '', element('span', 'number', number), lines.get(number))));
  }
}
