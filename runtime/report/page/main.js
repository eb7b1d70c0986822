// Starts the page, and moves through the execution by keys, buttons and the slider.

function switchTheme() {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  dataset.theme = dark ? 'light' : 'dark';
}

// Returns what each key does.
function startTimeline(data) {
  const { events } = data.trace;
  const history = new History(data.trace);
  const { end } = history;
  let position = end;
  const panels = new Panels(history, data.exhibits);
  const timeline = new Timeline(history, data.headline, choose);

  function choose(wanted) {
    position = Math.max(0, Math.min(end, wanted ?? position));
    byId('slider').value = position;
    byId('position').textContent = position === end ? 'the end' : `event ${position + 1} of ${end}`;
    timeline.show(position);
    panels.show(position);
  }

  const marks = events.flatMap((event, index) => (event.mark || events[index + 1]?.preempts ? index : []));
  const thread = () => panels.threadOfInterest(position);
  const moves = {
    ArrowUp: () => position - 1,
    ArrowDown: () => position + 1,
    k: () => position - 1,
    j: () => position + 1,
    ArrowLeft: () => history.previous(thread(), position - 1),
    ArrowRight: () => history.next(thread(), position),
    PageUp: () => position - 20,
    PageDown: () => position + 20,
    p: () => marks[countUpTo(marks, position - 1) - 1],
    n: () => marks[countUpTo(marks, position)] ?? end,
    Home: () => 0,
    End: () => end,
  };
  const keys = Object.fromEntries(Object.entries(moves).map(([key, move]) => [key, () => choose(move())]));
  for (const [id, key] of Object.entries({ first: 'Home', back: 'ArrowUp', forward: 'ArrowDown', last: 'End' })) {
    clickable(byId(id), keys[key]);
  }
  byId('slider').max = end;
  byId('slider').addEventListener('input', ({ target }) => choose(Number(target.value)));
  choose(end);
  return keys;
}

function start() {
  const data = JSON.parse(byId('data').textContent);
  showSummary(data);
  clickable(byId('theme'), switchTheme);
  byId('trace').hidden = !data.trace;
  document.body.classList.toggle('brief', !data.trace);
  const keys = { t: switchTheme, ...(data.trace && startTimeline(data)) };
  document.addEventListener('keydown', (event) => {
    const action = keys[event.key.length === 1 ? event.key.toLowerCase() : event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
}

start();
