// Play, pause, step and seek. The address's fragment keeps the time, so a moment can be shared.

/** Slow enough to follow, unless the whole would then take more than three minutes. */
const STEPS_PER_SECOND = Math.max(3, lastStep / 180);

const view = { step: 0, picked: null, playing: false, positionNear: () => null };

function draw() {
  const moment = momentAt(view.step);
  view.positionNear = drawRing(moment, view.picked);
  showTally(moment);
  showLog(moment);
  showPicked(moment, view.picked);
  movePlayhead(view.step);
  byId("clock").textContent = seconds(moment.time);
  byId("slider").value = view.step;
  byId("slider").setAttribute("aria-valuetext", seconds(moment.time));
}

function setPlaying(playing) {
  view.playing = playing;
  byId("play").textContent = playing ? "Pause" : "Play";
  document.body.classList.toggle("playing", playing);
  // A screen reader could not keep up with playback.
  byId("log").setAttribute("aria-live", playing ? "off" : "polite");
}

let remembering;

/** Waits for the slider to rest, since browsers limit how often an address may change. */
function rememberTime() {
  clearTimeout(remembering);
  remembering = setTimeout(() => history.replaceState(null, "", `#t=${times[view.step] / 1000}`), 300);
}

/** Pauses at a step. */
function seek(step) {
  setPlaying(false);
  view.step = Math.max(0, Math.min(lastStep, step));
  draw();
  rememberTime();
}

let animation;

function togglePlay() {
  cancelAnimationFrame(animation);
  if (view.playing) return seek(view.step);
  if (view.step === lastStep) seek(0);
  setPlaying(true);
  let progress = view.step + 0.9;
  let before = performance.now();
  const advance = () => {
    if (!view.playing) return;
    const now = performance.now();
    // A tab that was hidden goes on where it was.
    progress += (Math.min(now - before, 250) / 1000) * STEPS_PER_SECOND * byId("speed").value;
    before = now;
    if (progress >= lastStep) return seek(lastStep);
    if (Math.floor(progress) > view.step) {
      view.step = Math.floor(progress);
      draw();
    }
    animation = requestAnimationFrame(advance);
  };
  advance();
}

function pick(position) {
  view.picked = position;
  byId("pick").value = position ?? "";
  draw();
}

function seekFragment() {
  const wanted = Math.round(1000 * new URLSearchParams(location.hash.slice(1)).get("t"));
  view.step = Math.max(0, times.findLastIndex((time) => time <= wanted));
  setPlaying(false);
  draw();
}

const actionSteps = actions.map(({ time }) => stepAt.get(time));

const commands = {
  "play": togglePlay,
  "back": () => seek(view.step - 1),
  "forward": () => seek(view.step + 1),
  "previous-action": () => seek(actionSteps.findLast((step) => step < view.step) ?? 0),
  "next-action": () => seek(actionSteps.find((step) => step > view.step) ?? lastStep),
};

const keys = {
  " ": commands.play,
  "arrowleft": commands.back,
  "arrowright": commands.forward,
  "p": commands["previous-action"],
  "n": commands["next-action"],
  "escape": () => pick(null),
};

/** Leaves a key to the browser if the control in focus has its own use for it. */
function onKey(event) {
  const command = keys[event.key.toLowerCase()];
  const taken = event.key === " " ? "button, select, summary, [type=checkbox]" : "select";
  if (!command || event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key !== "Escape" && event.target.matches(taken)) return;
  event.preventDefault();
  command();
}

function onChartPointer(event) {
  if (event.buttons === 1) seek(stepAtChartX(event.clientX - byId("chart").getBoundingClientRect().left));
}

function onRingClick(event) {
  const { left, top, width, height } = byId("ring").getBoundingClientRect();
  pick(view.positionNear({ x: event.clientX - left - width / 2, y: event.clientY - top - height / 2 }));
}

for (const [id, command] of Object.entries(commands)) byId(id).onclick = command;
byId("slider").max = lastStep;
byId("slider").oninput = (event) => seek(event.target.valueAsNumber);
byId("pick").onchange = (event) => pick(event.target.value === "" ? null : Number(event.target.value));
byId("legend").onchange = draw;
byId("ring").onclick = onRingClick;
byId("chart").onpointerdown = byId("chart").onpointermove = onChartPointer;
document.onkeydown = onKey;
window.onhashchange = seekFragment;
window.onresize = () => {
  drawChart();
  draw();
};

offerPositions();
drawChart();
seekFragment();
