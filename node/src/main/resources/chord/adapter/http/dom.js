// Builds elements. Text only ever goes in as text nodes, so no key or address can become markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "node") paint(element, value);
    else if (name === "onclick") element.onclick = value;
    else element.setAttribute(name, value);
  }
  element.append(...children.flat().filter(Boolean));
  return element;
}

export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export const byId = (id) => document.getElementById(id);

export const count = (number, noun, plural = `${noun}s`) => `${number} ${number === 1 ? noun : plural}`;

const shown = new Map();

/** Rebuilds an element only if what it shows has changed, so that focus and selections survive. */
export function show(id, facts, build) {
  const signature = JSON.stringify(facts);
  if (shown.get(id) !== signature) {
    shown.set(id, signature);
    byId(id).replaceChildren(...build().flat().filter(Boolean));
  }
}

const HUES = [255, 165, 65, 350, 300, 205, 125, 30];
const colours = new Map();

/** Gives the element the colour of a node, which keeps it for as long as the page is open. */
function paint(element, id) {
  const index = colourOf(id);
  const lap = Math.floor(index / HUES.length);
  element.dataset.node = id;
  element.style.setProperty("--hue", HUES[index % HUES.length] + lap * 17);
  element.style.setProperty("--shade", [0, -0.14, 0.1, -0.07][lap % 4]);
}

export function colourOf(id) {
  if (!colours.has(id)) colours.set(id, colours.size);
  return colours.get(id);
}
