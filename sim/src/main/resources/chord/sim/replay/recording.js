// Reads the facts that Recording.java describes, and says what held at any step.

const recording = JSON.parse(byId("recording").textContent);
const { nodes, positions, lookups } = recording;

const SUCCESSOR = "S";
const PREDECESSOR = "P";
const FINGER = "F";

const states = recording.states.map(([since, until, state]) => ({ since, until, ...state }));
const pointers = recording.pointers.map(([since, until, [kind, slot, from, to, should]]) => (
  { since, until, kind, slot, from, to, should, wrong: to !== should }));
const ranges = recording.copies.map(([since, until, [first, last, keys, holders, newcomers]]) => (
  { since, until, first, last, keys, holders, newcomers }));
const actions = recording.notes.filter((note) => note.action);
const positionsOf = groupBy(positions.keys(), (position) => positions[position].node);

/** Another routing table's entries are shown as fingers. */
const isFinger = ({ kind }) => kind !== SUCCESSOR && kind !== PREDECESSOR;

const isRunning = (state) => state !== undefined && state.status !== "crashed" && state.status !== "departed";

const holdsAt = (time) => (fact) => fact.since <= time && time < fact.until;

const isSplit = (time) => states.some((state) => state.cutOff && holdsAt(time)(state));

/** A round number of milliseconds, of which the recording has at most this many. */
function roundPeriod(most) {
  let period = 10 ** Math.floor(Math.log10(recording.end / most));
  period *= [1, 2, 5, 10].find((factor) => factor * period * most >= recording.end);
  return Math.max(1, period);
}

/** The time of each step: every change, and round times so that a quiet ring's clock goes on. */
const times = (() => {
  const all = new Set([recording.end]);
  for (let time = 0; time < recording.end; time += roundPeriod(60)) all.add(time);
  for (const facts of [states, pointers, ranges]) facts.forEach((fact) => all.add(fact.since).add(fact.until));
  actions.forEach((action) => all.add(action.time));
  for (const lookup of lookups) {
    all.add(lookup.start).add(lookup.end);
    lookup.hops.forEach((hop) => all.add(hop.sent));
  }
  return [...all].filter((time) => time <= recording.end).sort((a, b) => a - b);
})();

const lastStep = times.length - 1;
const stepAt = new Map(times.map((time, step) => [time, step]));

/** For each step, how many of the facts hold. */
function countByStep(facts) {
  const counts = new Array(times.length + 1).fill(0);
  for (const fact of facts) {
    counts[stepAt.get(fact.since)]++;
    counts[stepAt.get(fact.until) ?? times.length]--;
  }
  let sum = 0;
  return times.map((_, step) => (sum += counts[step]));
}

const wrongCounts = {
  successor: countByStep(pointers.filter((it) => it.wrong && it.kind === SUCCESSOR)),
  predecessor: countByStep(pointers.filter((it) => it.wrong && it.kind === PREDECESSOR)),
  finger: countByStep(pointers.filter((it) => it.wrong && isFinger(it))),
};

const wrongAt = (step) => Object.values(wrongCounts).reduce((sum, counts) => sum + counts[step], 0);

/** Gives the facts that began at a time, and those that ended then. */
function changesOf(facts) {
  const begun = groupBy(facts, (fact) => fact.since);
  const ended = groupBy(facts, (fact) => fact.until);
  return (time) => ({ begun: begun.get(time) ?? [], ended: ended.get(time) ?? [] });
}

const stateChanges = changesOf(states);
const rangeChanges = changesOf(ranges);
const pointerChanges = changesOf(pointers);

const edgeOf = ({ kind, from, to }) => `${kind} ${from} ${to}`;
const pointersByEdge = groupBy(pointers, edgeOf);

/** The pointers that a node itself has set or dropped at a time. Under others, only the truth may have changed. */
function repointings(time) {
  const { begun, ended } = pointerChanges(time);
  const absentAt = (when) => (pointer) => !pointersByEdge.get(edgeOf(pointer)).some(holdsAt(when));
  return { set: begun.filter(absentAt(time - 1)), dropped: ended.filter(absentAt(time)) };
}

/** A lookup stays in view for this many steps after its end. */
const LINGER = 2;

/** All that holds at a step. */
function momentAt(step) {
  const time = times[step];
  const holds = holdsAt(time);
  return {
    step,
    time,
    states: new Map(states.filter(holds).map((state) => [state.node, state])),
    pointers: pointers.filter(holds),
    ranges: ranges.filter(holds),
    lookup: lookups.findLast((lookup) => lookup.start <= time && step <= stepAt.get(lookup.end) + LINGER),
  };
}
