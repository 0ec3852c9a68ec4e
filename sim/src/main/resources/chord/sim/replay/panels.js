// The words round the ring: the tally, the log, and the picked position's pointers.

const LOG_LINES = 8;
const LINES_PER_STEP = 6;

const verdictOn = (pointer) => (pointer.wrong
  ? html("b", { class: "bad" }, `✗ should be ${positionName(pointer.should)}`)
  : html("b", { class: "good" }, "✓ right"));

function showTally(moment) {
  const up = [...moment.states.values()].filter(({ onRing }) => onRing).length;
  if (up === 0) return show("tally", html("li", { class: "bad" }, "✗ No node is on the ring"));
  const wrong = Object.entries(wrongCounts).map(([noun, counts]) => {
    const number = counts[moment.step];
    return html("li", { id: `wrong-${noun}s`, class: number > 0 ? "bad" : "good" },
      number > 0 ? `✗ ${count(number, noun)}` : `✓ ${noun}s`,
      html("span", { class: "census" }, number > 0 ? " wrong" : " right"));
  });
  show("tally", html("li", { class: "census faint" }, `${count(up, "node")} on the ring`), wrong);
}

/** The newest step that has anything to tell comes first. */
function showLog(moment) {
  const items = [];
  for (let step = moment.step; step >= 0 && items.length < LOG_LINES; step--) {
    const lines = linesAt(step);
    if (lines.length > LINES_PER_STEP) {
      const rest = lines.splice(LINES_PER_STEP - 1);
      lines.push({ text: `… and ${count(rest.length, "more change")}` });
    }
    const age = items.length === 0 ? "now" : "past";
    items.push(...lines.map(({ text, pointer, action }, index) => html("li", { class: `${age} ${action ? "action" : ""}` },
      html("time", {}, index === 0 && seconds(times[step])),
      html("span", {}, text, pointer && [" ", verdictOn(pointer)]))));
  }
  show("log", items);
}

function roleOf({ kind, slot }) {
  if (kind === FINGER) return ["Finger at +2", html("sup", {}, `${slot}`)];
  return { [SUCCESSOR]: "Successor", [PREDECESSOR]: "Predecessor" }[kind] ?? "Entry";
}

function showPicked(moment, picked) {
  if (picked === null) return show("picked");
  const { node, point } = positions[picked];
  const order = (it) => ({ [PREDECESSOR]: -2, [SUCCESSOR]: -1, [FINGER]: it.slot }[it.kind] ?? 160 + clockwise(point, positions[it.to].point));
  const own = moment.pointers.filter(({ from }) => from === picked).sort((a, b) => order(a) - order(b));
  if (own.length === 0) return show("picked", html("p", { class: "faint" }, `${nodes[node]} is not on the ring now.`));
  const keys = moment.ranges.filter(({ holders }) => holders.includes(node)).reduce((sum, range) => sum + range.keys, 0);
  const row = (pointer) => html("tr", {},
    html("th", { scope: "row" }, roleOf(pointer)),
    html("td", {}, isFinger(pointer) && pointer.to === picked ? "none" : positionName(pointer.to)),
    html("td", {}, verdictOn(pointer)));
  show("picked",
    html("table", {}, own.map(row)),
    html("p", { class: "faint" }, `It is at ${hex(point)}. ${nodes[node]} holds copies of ${count(keys, "key")}, under the thin outer line.`));
}

function offerPositions() {
  const inOrder = [...positions.keys()].sort((a, b) => positions[a].node - positions[b].node || positions[a].point - positions[b].point);
  byId("pick").append(...inOrder.map((position) => html("option", { value: position }, positionName(position))));
}
