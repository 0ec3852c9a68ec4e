// The chart of wrong pointers above the slider. Like the slider, it gives each step the same width.

/** Half the slider's thumb, which keeps that far from both ends. */
const INSET = 8;

const chartX = (step) => mix(INSET, byId("chart").clientWidth - INSET, step / lastStep);

function stepAtChartX(x) {
  return Math.round((lastStep * (x - INSET)) / (byId("chart").clientWidth - 2 * INSET));
}

/** Keeps those of the labels, in order, that fit beside the ones before. */
function spaced(labels, width) {
  let free = 0;
  return labels.flatMap(({ x, text, letter }) => {
    const left = Math.min(x, width - text.length * letter);
    if (left < free) return [];
    free = left + text.length * letter + 6;
    return [{ x: left, text }];
  });
}

function drawChart() {
  const { clientWidth: width, clientHeight: height } = byId("chart");
  const [top, bottom] = [16, height - 14];
  const xs = times.map((_, step) => mix(INSET, width - INSET, step / lastStep));
  const all = times.map((_, step) => wrongAt(step));
  const most = all.reduce((a, b) => Math.max(a, b), 1);
  const area = (className, counts) => {
    const edges = counts.map((value, step) => (
      value === counts[step - 1] ? "" : `H${xs[step].toFixed(1)}V${mix(bottom, top, value / most).toFixed(1)}`));
    return svg("path", { class: className, d: `M${INSET} ${bottom}${edges.join("")}H${width - INSET}V${bottom}Z` });
  };
  const line = (className, x, y1, y2) => svg("line", { class: className, x1: x, x2: x, y1, y2 });

  const brief = (text) => (width < 600 || text.length > 28 ? text.split(" ")[0] : text);
  const cues = actions.map(({ time, text }) => ({ x: xs[stepAt.get(time)] + 3, text: brief(text), letter: 7.2 }));
  const rounds = times.flatMap((time, step) => (time % roundPeriod(60) === 0 ? [{ x: xs[step], text: `${time / 1000} s`, letter: 11 }] : []));
  const ticks = spaced(rounds.filter(({ x, text, letter }) => x + text.length * letter <= width), width);

  show("chart",
    svg("title", {}, `Wrong pointers, ${most} at most. Dark: successors and predecessors. Light: fingers.`),
    area("all", all),
    area("neighbours", all.map((value, step) => value - wrongCounts.finger[step])),
    svg("line", { x1: INSET, x2: width - INSET, y1: bottom, y2: bottom }),
    ticks.map(({ x, text }) => [line("", x, bottom, height), svg("text", { x: x + 3, y: height - 2 }, text)]),
    cues.map(({ x }) => line("cue", x - 3, 2, bottom)),
    spaced(cues, width).map(({ x, text }) => svg("text", { class: "cue", x, y: 11 }, text)),
    width >= 600 && svg("text", { x: width - INSET, y: top + 10, "text-anchor": "end" },
      "wrong ", svg("tspan", { class: "neighbours" }, "■"), " neighbours ", svg("tspan", { class: "all" }, "■"), " fingers"),
    svg("line", { id: "playhead", y1: top - 2, y2: bottom }));
}

function movePlayhead(step) {
  byId("playhead").setAttribute("transform", `translate(${chartX(step)})`);
}
