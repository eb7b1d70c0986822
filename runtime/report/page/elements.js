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

// Steps of the golden angle keep neighbours apart. Hues near red are left to the failure.
function tinted(made, index) {
  made.style.setProperty('--hue', 55 + ((195 + index * 114.6) % 300));
  return made;
}

// Threads take hues from one end of the sequence, and locks from the other.
const lockTinted = (made, object) => tinted(made, 1000 - object);

const threadName = (trace, thread) => tinted(element('span', 'thread', trace.threads[thread].label), thread);

const placeOf = (trace, stack) => element('span', 'place', trace.stacks[stack].frames[0]?.short ?? '');
