// Keeps what the page knows, and asks the node for more. The key and the node that the user has
// chosen live in the URL's fragment, so a link shows the same view.

import { drawCircle, nearest, turn } from "./circle.js";
import { byId, colourOf } from "./dom.js";
import { drawFingers, drawNodes, drawRoute, drawVerdict } from "./panels.js";

const POLL_MILLIS = 1000;
const PATIENCE_MILLIS = 5000;
const TYPING_MILLIS = 150;
const RATES_KEPT = 29;

const keyField = byId("key");
const state = {
  ring: null,
  seenAt: null,
  failure: null,
  loads: new Map(),
  route: null,
  picked: null,
  place: 0,
  fingers: null,
};

function draw() {
  const total = [...state.loads.values()].reduce((sum, { rates }) => sum + (rates.at(-1) ?? 0), 0);
  const view = {
    ...state,
    chosen: state.fingers && nearest(state.fingers.positions, state.place),
    rate: Math.round(total).toLocaleString(),
  };
  drawVerdict(view);
  drawNodes(view, pick);
  drawRoute(view);
  drawFingers(view, (point) => pick(state.picked, turn(point)));
  drawCircle(view, pick);
}

/** The JSON at a path, or else a failure in words. */
async function ask(path, parameters = {}) {
  try {
    const signal = AbortSignal.timeout(PATIENCE_MILLIS);
    const response = await fetch(`api/${path}?${new URLSearchParams(parameters)}`, { signal });
    if (response.ok) return await response.json();
    const reason = (await response.text()).trim();
    return { failure: `${reason.charAt(0).toUpperCase()}${reason.slice(1)}.` };
  } catch {
    return { failure: `The node at ${location.host} does not answer.` };
  }
}

/** Turns each node's count of commands into rates. A count that falls means a restart. */
function measure(ring) {
  const loads = ring.nodes.map(({ id, load }) => {
    const now = { millis: ring.millis, commands: load.commands_led, rates: [] };
    const before = state.loads.get(id);
    if (!before || now.commands < before.commands || now.millis < before.millis) return [id, now];
    if (now.millis === before.millis) return [id, before];
    const rate = (1000 * (now.commands - before.commands)) / (now.millis - before.millis);
    return [id, { ...now, rates: [...before.rates, rate].slice(-RATES_KEPT) }];
  });
  state.loads = new Map(loads);
}

const shape = (ring) => JSON.stringify([ring?.nodes.map(({ id }) => id), ring?.problems]);

async function refreshRing() {
  const ring = await ask("ring");
  state.failure = ring.failure;
  if (!ring.failure) {
    const changed = shape(ring) !== shape(state.ring);
    ring.nodes.sort((a, b) => a.address.localeCompare(b.address, "en", { numeric: true }));
    ring.nodes.forEach(({ id }) => colourOf(id));
    measure(ring);
    Object.assign(state, { ring, seenAt: new Date() });
    refreshFingers();
    if (changed || state.route?.failure) refreshRoute();
  }
  draw();
}

async function refreshFingers() {
  const node = state.picked;
  const fingers = node && (await ask("fingers", { node }));
  if (node === state.picked) {
    state.fingers = fingers?.positions ? fingers : null;
    draw();
  }
}

async function refreshRoute() {
  const key = keyField.value;
  const route = key ? { ...(await ask("lookup", { key })), key } : null;
  if (key === keyField.value) {
    state.route = route;
    draw();
  }
}

/** Picks a node's position at a place. With no place, picks the node or lets go of it. */
function pick(id, place) {
  state.picked = id === state.picked && place === undefined ? null : id;
  state.place = place ?? 0;
  remember();
  refreshFingers();
}

function remember() {
  const choices = Object.entries({ key: keyField.value, node: state.picked }).filter(([, value]) => value);
  history.replaceState(null, "", `#${new URLSearchParams(choices)}`);
}

function recall() {
  const choices = new URLSearchParams(location.hash.slice(1));
  keyField.value = choices.get("key") ?? "";
  state.picked = choices.get("node");
}

/** A hidden tab asks nothing, so that the ring is surveyed only while somebody looks. */
async function poll() {
  try {
    if (!document.hidden) await refreshRing();
  } finally {
    setTimeout(poll, POLL_MILLIS);
  }
}

let typing;
keyField.oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(() => {
    remember();
    refreshRoute();
  }, TYPING_MILLIS);
};
onhashchange = () => {
  recall();
  refreshFingers();
  refreshRoute();
};
addEventListener("keydown", (event) => event.key === "Escape" && pick(null));

recall();
draw();
poll();
