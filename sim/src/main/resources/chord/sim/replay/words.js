// Tells what happened at a step, as lines of { text, pointer, action }. Only the text is required.

const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

const seconds = (millis) => `${(millis / 1000).toFixed(3)} s`;

/** A point's first four digits. */
const hex = (point) => Math.floor(point * 0x10000).toString(16).padStart(4, "0");

function positionName(position) {
  const { node, point } = positions[position];
  return positionsOf.get(node).length > 1 ? `${nodes[node]}@${hex(point)}` : nodes[node];
}

function listed(names) {
  const shown = names.length > 6 ? [...names.slice(0, 5), `${names.length - 5} more`] : names;
  return new Intl.ListFormat("en-GB").format(shown);
}

const notesAt = groupBy(recording.notes, (note) => note.time);

/** What a node has done, as words for one node and for several. */
function deed(before, after) {
  if (after.status === "crashed") return ["crashes, without a word", "crash, without a word"];
  if (after.status === "departed") return ["has exited", "have exited"];
  if (!before && !after.onRing) return ["starts, and asks to join", "start, and ask to join"];
  if (before && !isRunning(before) && !after.onRing) return ["starts again", "start again"];
  if (after.onRing && !before?.onRing) return ["takes its place on the ring", "take their places on the ring"];
  if (before.onRing && !after.onRing) return ["says goodbye to its neighbours", "say goodbye to their neighbours"];
  if (after.cutOff && !before.cutOff) return ["is cut off from the rest", "are cut off from the rest"];
  if (before.cutOff && !after.cutOff) return ["can reach the rest again", "can reach the rest again"];
  if (after.status === "departing") return ["prepares to go", "prepare to go"];
  return ["serves", "serve"];
}

function nodeLines(time) {
  const { begun, ended } = stateChanges(time);
  const before = new Map(ended.map((state) => [state.node, state]));
  const deeds = begun.map((state) => ({ node: state.node, words: deed(before.get(state.node), state) }));
  return [...groupBy(deeds, ({ words }) => words[0]).values()].map((alike) => (
    { text: `${listed(alike.map(({ node }) => nodes[node]))} ${alike[0].words[alike.length > 1 ? 1 : 0]}` }));
}

function neighbourLines({ set, dropped }) {
  return set.filter((pointer) => !isFinger(pointer)).map((pointer) => {
    const old = dropped.find(({ kind, from }) => kind === pointer.kind && from === pointer.from);
    const role = pointer.kind === SUCCESSOR ? "successor" : "predecessor";
    const instead = old ? `, not ${positionName(old.to)}` : "";
    return { text: `${positionName(pointer.from)}’s ${role} is now ${positionName(pointer.to)}${instead}`, pointer };
  });
}

/** A node that goes off the ring loses all its fingers, and a finger may become the successor. Neither needs telling. */
function fingerLines({ set, dropped }) {
  const gone = new Set(dropped.filter(({ kind }) => kind === SUCCESSOR).map(({ from }) => from));
  set.forEach(({ from }) => gone.delete(from));
  const successors = new Map(set.filter(({ kind }) => kind === SUCCESSOR).map(({ from, to }) => [from, to]));
  const real = (it) => isFinger(it) && it.to !== it.from && !gone.has(it.from) && successors.get(it.from) !== it.to;
  const [added, removed] = [set, dropped].map((some) => groupBy(some.filter(real), ({ from }) => from));
  const targets = (fingers) => listed(distinct(fingers.map(({ to }) => positionName(to))));
  return distinct([...added.keys(), ...removed.keys()]).map((from) => {
    const [fresh, old] = [added.get(from), removed.get(from)];
    if (!fresh) return { text: `${positionName(from)} drops ${targets(old)} from its fingers` };
    const text = old ? `moves a finger from ${targets(old)} to ${targets(fresh)}` : `adds a finger to ${targets(fresh)}`;
    return { text: `${positionName(from)} ${text}`, pointer: fresh.find(({ wrong }) => wrong) ?? fresh[0] };
  });
}

function copyLines(time) {
  const { begun, ended } = rangeChanges(time);
  const beyond = (some, others) => some.filter((node) => !others.includes(node)).map((node) => nodes[node]);
  const moves = begun.flatMap((range) => {
    const old = ended.find(({ first, last }) => first < range.last && range.first < last);
    if (!old) return [];
    const replaced = beyond(old.holders, range.holders);
    const instead = replaced.length > 0 ? `, in place of ${listed(replaced)}` : "";
    return [
      ...beyond(range.newcomers, old.newcomers).map((name) => ({ lead: `${name} starts to get a copy of`, tail: "", range })),
      ...beyond(range.holders, old.holders).map((name) => ({ lead: `${name} now holds a copy of`, tail: instead, range })),
    ];
  });
  return [...groupBy(moves, ({ lead, tail }) => lead + tail).values()].map((alike) => {
    const keys = alike.reduce((sum, { range }) => sum + range.keys, 0);
    return { text: `${alike[0].lead} ${keys > 0 ? count(keys, "key") : "an empty range"}${alike[0].tail}` };
  });
}

function lookupLines(time) {
  const lookup = lookups.find(({ start, end }) => start <= time && time <= end);
  if (!lookup) return [];
  const name = (position) => nodes[positions[position].node];
  const texts = lookup.start === time ? [`${name(lookup.origin)} looks up the point ${hex(lookup.target)}`] : [];
  lookup.hops.forEach(({ sent, from, to, arrived }) => {
    if (sent === time) texts.push(`${name(from)} passes the lookup to ${name(to)}${arrived ? "" : ", which never gets it"}`);
  });
  if (lookup.end === time) {
    texts.push(lookup.owner === null
      ? `The lookup of ${hex(lookup.target)} fails`
      : `${name(lookup.origin)} learns that ${name(lookup.owner)} owns ${hex(lookup.target)}, after ${lookup.end - lookup.start}\u00a0ms`);
  }
  return texts.map((text) => ({ text }));
}

function verdictLines(step) {
  const more = wrongAt(step) - wrongAt(step - 1);
  const truthChanged = stateChanges(times[step]).begun.length > 0;
  if (truthChanged) return more > 0 ? [{ text: `That makes ${count(more, "more pointer")} wrong` }] : [];
  const rings = isSplit(times[step]) ? ", on each side of the partition" : "";
  return more < 0 && wrongAt(step) === 0 ? [{ text: `Every pointer is right again${rings}`, action: true }] : [];
}

function linesAt(step) {
  const time = times[step];
  const notes = notesAt.get(time) ?? [];
  const cues = notes.filter(({ action }) => action).map(({ text }) => ({ text: `Scenario: ${text}`, action: true }));
  if (step === 0) {
    const ring = count(stateChanges(0).begun.length, "node");
    return [{ text: `A ring of ${ring} has formed. Press Play, or step through it.` }, ...cues];
  }
  const changes = repointings(time);
  const ending = recording.end < recording.duration
    ? `The page is full, so it ends here. The run went on to ${seconds(recording.duration)}.`
    : "The scenario ends";
  return [
    ...(step === lastStep ? [{ text: ending, action: true }] : []),
    ...cues,
    ...nodeLines(time),
    ...notes.filter(({ action }) => !action),
    ...neighbourLines(changes),
    ...fingerLines(changes),
    ...verdictLines(step),
    ...copyLines(time),
    ...lookupLines(time),
  ];
}
