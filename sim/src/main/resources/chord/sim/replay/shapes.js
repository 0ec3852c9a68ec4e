// Geometry round a centre at 0,0. A place is { turn, radius }, where a turn of 1 goes once round
// clockwise from the top. A curve maps 0..1 to { x, y }.

const xy = ({ turn, radius }) => ({ x: radius * Math.sin(2 * Math.PI * turn), y: -radius * Math.cos(2 * Math.PI * turn) });

const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

const mix = (a, b, share) => a + (b - a) * share;

/** How far clockwise. From a place to itself it is once round. */
const clockwise = (from, to) => (to - from + 1) % 1 || 1;

/** Follows the ring for so many turns. It soon swings out by the bulge, to pass the nodes on its way. */
function alongRing(from, to, turns, bulge = 0) {
  const steepness = Math.max(3, Math.abs(turns) * from.radius / 5);
  return (t) => xy({
    turn: from.turn + turns * t,
    radius: mix(from.radius, to.radius, t) + bulge * Math.tanh(steepness * t) * Math.tanh(steepness * (1 - t)),
  });
}

/** Crosses the ring's inside, bent to its right, so that the way back is another curve. */
function acrossRing(from, to, depth) {
  const [a, b] = [xy(from), xy(to)];
  const length = distance(a, b);
  const pull = 1 - Math.min(0.85, depth * (0.12 + length / (2 * from.radius)));
  const bend = { x: (a.x + b.x) / 2 * pull - (b.y - a.y) / 14, y: (a.y + b.y) / 2 * pull + (b.x - a.x) / 14 };
  const at = (axis, t) => mix(mix(a[axis], bend[axis], t), mix(bend[axis], b[axis], t), t);
  return (t) => ({ x: at("x", t), y: at("y", t) });
}

const pair = ({ x, y }) => `${x.toFixed(1)} ${y.toFixed(1)}`;

function pathOf(curve, first = 0, last = 1) {
  const pieces = Math.ceil(Math.min(72, 2 + (distance(curve(0), curve(0.5)) + distance(curve(0.5), curve(1))) / 10));
  return `M${Array.from({ length: pieces + 1 }, (_, piece) => pair(curve(mix(first, last, piece / pieces)))).join("L")}`;
}

/** Where the curve is this far from one of its ends, 0 or 1. At most half way. */
function awayFrom(curve, end, length) {
  let [near, far] = [end, 0.5];
  for (let round = 0; round < 10; round++) {
    const middle = (near + far) / 2;
    if (distance(curve(middle), curve(end)) < length) near = middle;
    else far = middle;
  }
  return far;
}

/** The curves as arrows that keep a gap from both ends. With a head of 0 they are plain lines. */
function arrows(className, curves, gap, head) {
  let [lines, heads] = ["", ""];
  for (const curve of curves) {
    const neck = awayFrom(curve, 1, gap + head);
    lines += pathOf(curve, awayFrom(curve, 0, gap), neck);
    const [base, tip] = [curve(neck), curve(awayFrom(curve, 1, gap))];
    const wing = (side) => pair({ x: base.x + side * (tip.y - base.y), y: base.y - side * (tip.x - base.x) });
    if (head > 0) heads += `M${pair(tip)}L${wing(0.45)}L${wing(-0.45)}Z`;
  }
  return lines && svg("g", { class: className }, svg("path", { d: lines }), svg("path", { class: "head", d: heads }));
}

const circle = (className, { x, y }, r) => svg("circle", { class: className, cx: x, cy: y, r });
