// Draws the ring at one moment.

/** With more positions than this, right fingers would be a grey disc, and arrowheads a blur. */
const ROOMY = 64;

/** The radius of the ring of those that are cut off, as a share of the other. */
const INNER = 0.62;

const CENTRE = { x: 0, y: 0 };

/** When each node is last seen running. One that is down stays in view if it will be back. */
const runsUntil = new Map([...groupBy(states.filter(isRunning), ({ node }) => node)]
  .map(([node, own]) => [node, Math.max(...own.map(({ until }) => until))]));

/** How far positions are moved towards equal spacing. Their true points are often too close to tell apart. */
const SPREAD = 0.85;

const everSplit = states.some(({ cutOff }) => cutOff);

const sortedPoints = positions.map(({ point }) => point).sort((a, b) => a - b);

/** The turn at which a point is drawn when positions are spread out. Points keep their order. */
function spread(point) {
  const total = sortedPoints.length;
  let [low, high] = [0, total];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sortedPoints[middle] <= point) low = middle + 1;
    else high = middle;
  }
  const [before, after] = [sortedPoints[low - 1] ?? sortedPoints[total - 1] - 1, sortedPoints[low] ?? sortedPoints[0] + 1];
  return mix(point, (low - 0.5 + (point - before) / (after - before)) / total, SPREAD);
}

/** Where things go on the page. Nodes that are cut off make an inner ring. */
function layOut(moment) {
  const { width, height } = byId("ring").getBoundingClientRect();
  const half = Math.min(width, height) / 2;
  const room = half < 240 ? 25 : 36;
  const evenly = byId("spread").checked;
  const fullDot = half < 240 ? 12 : 15;
  const spacing = (2 * Math.PI * (half - room)) / positions.length;
  const namesInside = evenly && spacing > (everSplit ? 4.4 : 3.7) * fullDot;
  const radius = half - room - (namesInside ? 14 : 38);
  const dot = namesInside ? fullDot : Math.max(1.5, Math.min(7, (1.3 * radius) / positions.length));
  const crowded = positions.length > ROOMY;
  const head = crowded ? 0 : Math.min(11, dot + 2);
  const turnOf = evenly ? spread : (point) => point;
  const stateOf = (position) => moment.states.get(positions[position].node);
  const place = (position) => (
    { turn: turnOf(positions[position].point), radius: stateOf(position)?.cutOff ? INNER * radius : radius });
  return { width, height, radius, room, band: radius + room, crowded, namesInside, dot, head, turnOf, stateOf, place };
}

/** The positions on the ring, and those off it that somebody still counts on or that will be back. */
function positionsInView(moment, { stateOf }) {
  const pointedAt = new Set(moment.pointers.map(({ to }) => to));
  const holders = new Set(moment.ranges.flatMap((range) => range.holders));
  return [...positions.keys()].filter((position) => {
    const state = stateOf(position);
    return state && (pointedAt.has(position) || holders.has(state.node) || runsUntil.get(state.node) > moment.time);
  });
}

function looksOf(state) {
  if (state.status === "crashed") return "crashed";
  if (!state.onRing) return "away";
  return state.cutOff ? "cut-off" : "up";
}

function drawTracks(moment, { radius }) {
  return [circle("track", CENTRE, radius), isSplit(moment.time) && circle("island", CENTRE, mix(INNER, 1, 0.45) * radius)];
}

function drawNeighbours(moment, { place, dot, head, room }) {
  const curves = (kind, wrong, direction, bulge) => moment.pointers
    .filter((pointer) => pointer.kind === kind && pointer.wrong === wrong)
    .map((pointer) => {
      const [from, to] = [place(pointer.from), place(pointer.to)];
      const turns = direction > 0 ? clockwise(from.turn, to.turn) : -clockwise(to.turn, from.turn);
      return alongRing(from, to, turns, bulge);
    });
  return [
    arrows("successor", curves(SUCCESSOR, false, 1, 0), dot + 1, head),
    arrows("predecessor wrong", curves(PREDECESSOR, true, -1, -0.75 * room), dot + 1, 0.6 * head),
    arrows("successor wrong", curves(SUCCESSOR, true, 1, 0.68 * room), dot + 1, 1.1 * head),
  ];
}

/** A finger that is right for one slot and wrong for another is drawn as wrong. One that is missing is a stump. */
function drawFingers(moment, { place, dot, head, crowded }, picked) {
  const fingers = moment.pointers.filter(isFinger);
  const wrong = new Set(fingers.filter((finger) => finger.wrong).map(edgeOf));
  const drawn = fingers.filter((finger) => finger.wrong || (!wrong.has(edgeOf(finger)) && (!crowded || finger.from === picked)));
  const curveOf = ({ from, to, should }) => {
    const curve = acrossRing(place(from), place(to === from ? should : to), 0.7);
    return to === from ? (t) => curve(0.22 * t) : curve;
  };
  const emphasis = (finger) => {
    if (picked !== null) return finger.from === picked ? "picked" : "others";
    return (finger.wrong ? wrong.size > 300 : drawn.length > 120) ? "others" : "";
  };
  const classOf = (it) => `finger ${it.wrong ? "wrong" : ""} ${it.to === it.from ? "missing" : ""} ${emphasis(it)}`;
  return [...groupBy(drawn, classOf)].map(([className, alike]) => {
    const { from, to } = alike[0];
    return arrows(className, alike.map(curveOf), dot + 2, to === from ? 0 : from === picked ? 8 : 0.65 * head);
  });
}

/** The most of a range's holders that run and can reach each other. */
function holdersInTouch(range, moment) {
  const running = range.holders.map((node) => moment.states.get(node)).filter(isRunning);
  const cutOff = running.filter((state) => state.cutOff).length;
  return Math.max(cutOff, running.length - cutOff);
}

function drawRanges(moment, { band, turnOf }, picked) {
  const arc = (radius) => (range) => {
    const [first, last] = [turnOf(range.first), turnOf(range.last)];
    const gap = Math.min(0.002, (last - first) / 6);
    return pathOf(alongRing({ turn: first + gap, radius }, { radius }, last - first - 2 * gap));
  };
  const looks = (range) => {
    const inTouch = holdersInTouch(range, moment);
    if (2 * inTouch <= range.holders.length) return "stuck";
    if (range.newcomers.length > 0) return "moving";
    return inTouch < recording.replicas ? "short" : "whole";
  };
  const held = moment.ranges.filter(({ holders }) => holders.includes(positions[picked]?.node));
  return [
    [...groupBy(moment.ranges, looks)].map(([name, alike]) => svg("path", { class: `range ${name}`, d: alike.map(arc(band)).join("") })),
    svg("path", { class: "range held", d: held.map(arc(band - 7)).join("") }),
  ];
}

/** A move reads a range from its holders, so its copies flow from each that the newcomer can reach. */
function drawMoves(moment, { place, dot, crowded }) {
  const flows = new Map();
  for (const range of moment.ranges) {
    const ahead = (position) => (positions[position].point - range.last + 1.000001) % 1;
    const positionAfter = (node) => positionsOf.get(node).reduce((a, b) => (ahead(a) < ahead(b) ? a : b));
    for (const newcomer of range.newcomers.map((node) => moment.states.get(node)).filter(isRunning)) {
      for (const holder of range.holders.map((node) => moment.states.get(node)).filter(isRunning)) {
        if (holder.cutOff !== newcomer.cutOff || !positionsOf.has(newcomer.node)) continue;
        const [from, to] = [positionAfter(holder.node), positionAfter(newcomer.node)];
        flows.set(`${from} ${to}`, acrossRing(place(from), place(to), 1.3));
      }
    }
  }
  return arrows("move", flows.values(), dot + 4, crowded ? 0 : 13);
}

function drawLookup({ lookup, time }, { place, dot, band, turnOf }) {
  if (!lookup) return [];
  const target = xy({ turn: turnOf(lookup.target), radius: band });
  const hops = lookup.hops.filter(({ sent }) => sent <= time).map((hop) => (
    { ...hop, curve: acrossRing(place(hop.from), place(hop.to), 1) }));
  const badge = ({ curve }, index) => svg("g", { class: "badge", transform: `translate(${pair(curve(0.5))})` },
    circle("", CENTRE, 9), svg("text", {}, `${index + 1}`));
  return [
    hops.map(({ curve, arrived }) => arrows(arrived ? "hop" : "hop lost", [curve], dot + 2, 11)),
    hops.map(badge),
    svg("path", { class: "target", d: `M${pair(target)}m0-10l8 10-8 10-8-10z` }),
    lookup.end <= time && lookup.owner !== null && circle("answered", xy(place(lookup.owner)), dot + 4),
  ];
}

function drawPosition(position, { place, dot, namesInside, stateOf }) {
  const looks = looksOf(stateOf(position));
  const arm = 1.1 * dot;
  return svg("g", { class: `node ${looks}`, transform: `translate(${pair(xy(place(position)))})` },
    looks === "crashed" && svg("path", { d: `M${-arm} ${-arm}L${arm} ${arm}M${arm} ${-arm}L${-arm} ${arm}`, "stroke-width": dot / 4 }),
    looks === "cut-off" ? svg("rect", { x: -dot, y: -dot, width: 2 * dot, height: 2 * dot, rx: dot / 4 }) : circle("", CENTRE, dot),
    namesInside && svg("text", { style: `font-size: ${0.78 * dot}px` }, nodes[positions[position].node]));
}

/** Names the positions in this order, as far as there is room. */
function drawNames(wanted, { band, radius, dot, place, stateOf }) {
  const taken = [];
  return distinct(wanted).filter(stateOf).map((position) => {
    const name = nodes[positions[position].node];
    const { turn } = place(position);
    const half = 4 * name.length;
    const clear = 6 + mix(7, half, Math.abs(Math.sin(2 * Math.PI * turn)));
    const spot = xy({ turn, radius: stateOf(position).cutOff ? INNER * radius - dot - clear : band + clear });
    if (taken.some((other) => Math.abs(other.x - spot.x) < half + other.half && Math.abs(other.y - spot.y) < 13)) return null;
    taken.push({ ...spot, half });
    return svg("text", { class: `name ${looksOf(stateOf(position))}`, ...spot }, name);
  });
}

/** Returns a function that finds the position near an offset from the centre, or null. */
function drawRing(moment, picked) {
  const layout = layOut(moment);
  const { width, height, place, dot, crowded } = layout;
  const wants = (layer) => byId(`show-${layer}`).checked;
  const inView = positionsInView(moment, layout);
  const { set, dropped } = repointings(moment.time);
  const changed = moment.step === 0 ? [] : distinct([...set, ...dropped].map(({ from }) => from));
  const chosen = inView.filter((position) => position === picked);
  const onPath = moment.lookup && wants("lookups")
    ? [moment.lookup.origin, ...moment.lookup.hops.filter(({ sent }) => sent <= moment.time).map(({ to }) => to)]
    : [];
  const pointedAt = moment.pointers.filter(({ from }) => from === picked).map(({ to }) => to);

  byId("ring").setAttribute("viewBox", `${-width / 2} ${-height / 2} ${width} ${height}`);
  byId("ring").classList.toggle("crowded", crowded);
  show("ring",
    drawTracks(moment, layout),
    changed.map((position) => circle("changed", xy(place(position)), dot + Math.min(9, 2 * dot))),
    wants("copies") && drawRanges(moment, layout, picked),
    wants("fingers") && drawFingers(moment, layout, picked),
    drawNeighbours(moment, layout),
    wants("copies") && drawMoves(moment, layout),
    svg("g", {}, inView.map((position) => drawPosition(position, layout))),
    chosen.map((position) => circle("selected", xy(place(position)), dot + 4)),
    wants("lookups") && drawLookup(moment, layout),
    !layout.namesInside && drawNames([...chosen, ...onPath, ...pointedAt, ...(crowded ? changed.slice(0, 8) : inView)], layout));

  return (spot) => {
    const away = (position) => distance(spot, xy(place(position)));
    return inView.filter((position) => away(position) < 26).sort((a, b) => away(a) - away(b))[0] ?? null;
  };
}
