// Everything beside the circle: the verdict, the lookup, the nodes and their fingers.

import { byId, count, html, show, svg } from "./dom.js";

const name = ({ id, address }) => html("span", { class: "name", node: id, title: `id ${id}` }, address);
const tag = (text, tone = "") => html("span", { class: `tag ${tone}` }, text);

function verdict({ ring, failure }) {
  if (failure) return ["No answer", "bad"];
  if (!ring) return ["Connecting", ""];
  if (ring.healthy) return ["Healthy", "good"];
  const down = ring.troubles.some(({ kind }) => kind === "unavailable");
  return down ? ["Keys unavailable", "bad"] : ["Not healthy", "warn"];
}

export function drawVerdict(state) {
  const { ring, failure } = state;
  const [text, tone] = verdict(state);
  show("status", text, () => [text]);
  byId("status").className = tone;
  document.title = `${text} · chord`;
  document.body.classList.toggle("stale", Boolean(failure));

  const self = ring?.nodes.find(({ id }) => id === ring.self);
  const summary = self
    ? `${count(ring.nodes.length, "node")} · ${count(Math.min(ring.replicas, ring.nodes.filter(({ positions }) => positions.length).length + ring.silent.length), "copy", "copies")} of each key · seen from ${self.address}`
    : "";
  show("summary", summary, () => [summary]);

  const lines = failure
    ? [failure, ring && `This is the ring as it was at ${state.seenAt.toLocaleTimeString()}.`].filter(Boolean)
    : [...(ring?.problems ?? []), ...(ring?.warnings ?? [])];
  const heading = failure ? "Trying again every second" : ring?.healthy ? "Warnings" : "Problems";
  byId("problems").className = tone === "bad" ? "bad" : "warn";
  show("problems", [heading, lines], () =>
    lines.length ? [html("h2", {}, heading), html("ul", {}, lines.map((line) => html("li", {}, line)))] : [],
  );
}

export function drawRoute({ route, ring }) {
  const silent = ring?.silent.map(({ id }) => id) ?? [];
  const row = (term, ...values) => [html("dt", {}, term), html("dd", { id: `route-${term.toLowerCase()}` }, ...values)];
  const copy = (node) => html("span", {}, name(node), silent.includes(node.id) && tag("silent", "bad"));
  const step = (place, i) => html("span", {}, i > 0 && html("small", {}, "→\u2002"), name(place));
  show("route", [route, silent], () => {
    if (!route) return [];
    if (route.failure) return [html("p", {}, route.failure)];
    return [
      html(
        "dl",
        {},
        row("Point", html("code", {}, route.point)),
        row("Owner", name(route.owner)),
        row("Path", [...route.path, route.owner].map(step), html("small", {}, count(route.hops, "hop"))),
        row("Copies", route.copies.length ? route.copies.map(copy) : "The owner cannot name them just now."),
      ),
    ];
  });
}

function role({ id, standing, positions }, ring) {
  if (standing !== "active") return tag(standing, "warn");
  if (!positions.length) return tag("relay");
  return id === ring.self && tag("this node");
}

function nodeRow(node, ring, pick) {
  const cell = (...children) => html("td", {}, ...children);
  return html(
    "tr",
    { node: node.id, onclick: () => pick(node.id) },
    cell(
      html("button", {}, name(node)),
      role(node, ring),
    ),
    cell(`${(100 * node.share).toFixed(1)}%`),
    cell(),
    cell(),
    cell(svg("svg", { class: "spark", viewBox: "0 0 56 18" }, svg("polyline"))),
    cell(),
  );
}

function silentRow(node) {
  return html(
    "tr",
    { class: "silent" },
    html("td", {}, name(node), tag("silent", "bad")),
    html("td", { colspan: 5 }, html("small", {}, `id ${node.id}`)),
  );
}

export function drawNodes({ ring, picked, loads }, pick) {
  if (!ring) return;
  const layout = ring.nodes.map(({ id, address, standing, share }) => [id, address, standing, share]);
  show("nodes", [layout, ring.silent, ring.self], () => [
    ring.silent.map(silentRow),
    ring.nodes.map((node) => nodeRow(node, ring, pick)),
  ]);
  // One scale for all, so that a hot node stands out.
  const peak = Math.max(10, ...[...loads.values()].flatMap(({ rates }) => rates));
  byId("nodes").querySelectorAll("tr[data-node]").forEach((row, i) => {
    const node = ring.nodes[i];
    const { rates } = loads.get(node.id);
    const points = rates.map((rate, j) => [56 - 2 * (rates.length - 1 - j), 17 - (16 * rate) / peak]);
    row.querySelector("button").ariaPressed = node.id === picked;
    row.querySelector("polyline").setAttribute("points", points.join(" "));
    row.cells[2].textContent = node.ranges_held;
    row.cells[3].textContent = node.load.leading + node.load.storing;
    row.cells[5].textContent = rates.length ? Math.round(rates.at(-1)).toLocaleString() : "–";
  });
}

export function drawFingers({ ring, fingers, chosen }, choose) {
  const node = ring?.nodes.find(({ id }) => id === fingers?.id);
  const button = ({ point }) =>
    html("button", { "aria-pressed": point === chosen.point, onclick: () => choose(point) }, point.slice(0, 4));
  const finger = ({ first_slot: first, last_slot: last, target }) =>
    html(
      "tr",
      {},
      html("td", {}, first === last ? String(first) : `${first}–${last}`),
      html("td", {}, html("code", { title: target.point }, target.point.slice(0, 8))),
      html("td", {}, name(target), first === 0 && tag("successor")),
    );
  show("fingers", [node?.address, fingers?.positions.map(({ point }) => point), chosen], () => {
    if (!node || !chosen) return [];
    const head = html("tr", {}, ["Slots", "Point", "Node"].map((text) => html("th", {}, text)));
    return [
      html("h2", {}, `Fingers of ${node.address}`, html("small", {}, count(fingers.positions.length, "position"))),
      html("div", { class: "positions" }, fingers.positions.map(button)),
      html("div", { class: "scroll" }, html("table", {}, html("thead", {}, head), html("tbody", {}, chosen.fingers.map(finger)))),
    ];
  });
}
