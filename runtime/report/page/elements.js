// Builds elements. Strings only ever become text nodes, so nothing of the user's is read as markup.

const byId = (id) => document.getElementById(id);

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function shape(tag, className, attributes) {
  const made = document.createElementNS(byId('drawing').namespaceURI, tag);
  made.setAttribute('class', className);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

function styled(made, style) {
  for (const [name, value] of Object.entries(style)) made.style[name] = `${value}px`;
  return made;
}

function clickable(made, action) {
  made.addEventListener('click', action);
  return made;
}

// Neighbours lie far apart on the colour wheel. Red is left to the failure.
const HUES = [255, 55, 150, 320, 205, 100, 290, 355];

function tinted(made, index) {
  made.style.setProperty('--hue', HUES[index % HUES.length]);
  return made;
}

// Locks go through the hues backwards, so that the first few differ from the first few threads.
const lockTinted = (made, object) => tinted(made, HUES.length - 1 - ((object + 1) % HUES.length));

const threadName = (trace, thread) => tinted(element('span', 'thread', trace.threads[thread].label), thread);

const placeOf = (trace, stack) => element('span', 'place', trace.stacks[stack].frames[0]?.short ?? '');
