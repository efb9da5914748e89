// Zoom and search for the flame graph that svg.c draws.
/* global Address, fitName, matcher */
"use strict";

const SVG = "http://www.w3.org/2000/svg";
const XHTML = "http://www.w3.org/1999/xhtml";
const CHARACTER_WIDTH = 6.7;
const TEXT_INDENT = 3;
const TEXT_BASELINE = 12;
const SHORTEST_TEXT = 3;
const NARROWEST_WITH_GAP = 3;
const HEADER_HEIGHT = 76;
const FOOTER_HEIGHT = 34;

const picture = document.documentElement;
const container = document.getElementById("frames");
const details = document.getElementById("details");
const frameOf = new Map(Array.from(container.children, (element, index) => {
  const [name, facts] = element.firstChild.textContent.split("\n");
  const { depth, start, weight } = element.dataset;
  return [element, { element, index, name, facts, depth: Number(depth), start: Number(start), weight: Number(weight) }];
}));
const root = frameOf.get(container.firstElementChild);
const margin = Number(root.element.querySelector("rect").getAttribute("x"));
const height = Number(picture.getAttribute("height"));
const header = addBand(0, HEADER_HEIGHT, ["heading", "summary", "legend"]);
const footer = addBand(height - FOOTER_HEIGHT, FOOTER_HEIGHT, ["details"]);
const controls = [];
const address = new Address(show);
let zoomed = root;

function addElement(parent, tag, attributes) {
  const element = parent.appendChild(document.createElementNS(SVG, tag));
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
  return element;
}

// Gathers elements on an opaque strip that lies over the frames.
function addBand(y, bandHeight, ids) {
  const band = addElement(picture, "g", {});
  addElement(band, "rect", { class: "band", y, width: "100%", height: bandHeight });
  band.append(...ids.map((id) => document.getElementById(id)));
  return band;
}

function keepBandsInSight() {
  const bottom = window.scrollY + window.innerHeight;
  header.setAttribute("transform", `translate(0 ${window.scrollY})`);
  footer.setAttribute("transform", `translate(0 ${Math.min(bottom - height, 0)})`);
}

function addControl(y, text, action) {
  const control = addElement(header, "text", { class: "control", y });
  control.textContent = text;
  if (action) {
    control.setAttribute("role", "button");
    control.setAttribute("tabindex", "0");
    control.addEventListener("click", action);
    control.addEventListener("keydown", (event) => event.key === "Enter" && action());
  }
  controls.push(control);
  return control;
}

function place(frame, x, width) {
  const rect = frame.element.querySelector("rect");
  const room = Math.floor((width - 2 * TEXT_INDENT) / CHARACTER_WIDTH);
  rect.setAttribute("x", x);
  rect.setAttribute("width", width > NARROWEST_WITH_GAP ? width - 1 : width);
  frame.element.querySelector("text")?.remove();
  if (room >= SHORTEST_TEXT) {
    const y = Number(rect.getAttribute("y")) + TEXT_BASELINE;
    addElement(frame.element, "text", { x: x + TEXT_INDENT, y }).textContent = fitName(frame.name, room);
  }
}

function contains(outer, inner) {
  return outer.depth <= inner.depth && outer.start <= inner.start &&
    inner.start + inner.weight <= outer.start + outer.weight;
}

function zoom(target) {
  const width = picture.getBoundingClientRect().width - 2 * margin;
  const scale = width / target.weight;
  zoomed = target;
  for (const frame of frameOf.values()) {
    const spans = contains(frame, target);
    const isInside = contains(target, frame);
    frame.element.classList.toggle("hidden", !spans && !isInside);
    frame.element.classList.toggle("ancestor", spans && !isInside);
    if (spans) {
      place(frame, margin, width);
    } else if (isInside) {
      place(frame, margin + (frame.start - target.start) * scale, frame.weight * scale);
    }
  }
  controls.forEach((control) => control.setAttribute("x", margin + width));
  resetControl.style.display = target === root ? "none" : "";
}

// The frames that are too narrow to draw, as add_omitted_frames() wrote them; those that match one of the names.
function findOmitted(matches) {
  const lines = (id) => document.getElementById(id)?.textContent.split("\n") ?? [];
  const isMatch = lines("omitted-names").map(matches);
  let start = 0;

  return lines("omitted").slice(1).flatMap((line) => {
    const [distance, weight, ...labels] = line.split(" ").map(Number);
    start += distance;
    return labels.some((label) => isMatch[label]) ? [{ start, weight }] : [];
  });
}

function search(text) {
  const matches = matcher(text);
  const found = text ? findOmitted(matches) : [];
  let weight = 0;
  let countedUpTo = 0;

  for (const frame of frameOf.values()) {
    const isMatch = text !== "" && frame !== root && !frame.element.classList.contains("thread") && matches(frame.name);
    if (frame.element.classList.toggle("match", isMatch)) {
      found.push(frame);
    }
  }
  for (const frame of found.sort((a, b) => a.start - b.start || b.weight - a.weight)) {
    if (frame.start >= countedUpTo) {
      weight += frame.weight;
      countedUpTo = frame.start + frame.weight;
    }
  }
  matchedControl.textContent = text && `${text}: ${(100 * weight / (root.weight || 1)).toFixed(2)}%`;
}

function show(state) {
  zoom(frameOf.get(container.children[Number(state.zoom)]) ?? root);
  search(state.search ?? "");
}

function askForSearch() {
  const query = address.state.search ?? "";
  address.go({ search: window.prompt("Find functions: text, or a /pattern/", query) ?? query });
}

// The name gives up to half of the line to the facts, which start with the figures.
function showDetails({ name, facts }) {
  const room = Math.floor((window.innerWidth - 2 * margin) / CHARACTER_WIDTH);
  const text = `${fitName(name, Math.max(room - facts.length, Math.floor(room / 2)))}: ${facts}`;
  details.textContent = text.length > room ? `${text.slice(0, room)}…` : text;
}

addControl(24, "Search (/)", askForSearch).id = "search";
const matchedControl = addControl(43, "");
const resetControl = addControl(64, "Reset zoom (Esc)", () => address.go({ zoom: null }));
matchedControl.id = "matched";

container.addEventListener("click", (event) =>
  address.go({ zoom: (frameOf.get(event.target.closest("g")) ?? zoomed).index || null }));
container.addEventListener("mouseover", (event) => showDetails(frameOf.get(event.target.closest("g")) ?? root));
window.addEventListener("resize", () => {
  zoom(zoomed);
  keepBandsInSight();
});
window.addEventListener("scroll", keepBandsInSight);
window.addEventListener("keydown", (event) => {
  if (event.key === "/" || (event.key === "f" && (event.ctrlKey || event.metaKey))) {
    event.preventDefault();
    askForSearch();
  } else if (event.key === "Escape") {
    address.go({ search: null, zoom: null });
  }
});

// Without this, a phone lays the picture out for a desktop and shrinks it.
picture.append(Object.assign(document.createElementNS(XHTML, "meta"), { name: "viewport", content: "width=device-width" }));
picture.setAttribute("width", "100%");
show(address.state);
keepBandsInSight();
// A tall graph opens at its root, or where it was zoomed.
if (window.parent === window) {
  zoomed.element.scrollIntoView({ block: "center" });
}
