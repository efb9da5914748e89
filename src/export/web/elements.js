// Small helpers for the page. Names only ever enter it as text nodes.
/* exported byId, element, button, withCode, swatch, canvasPen, joinFacts, percent, formatCount, formatDuration,
   formatWeight, plural, clamp, entryOf */
"use strict";

function byId(id) {
  return document.getElementById(id);
}

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) {
    made.className = className;
  }
  made.append(...children);
  return made;
}

function button(className, action, ...children) {
  const made = element("button", className, ...children);
  made.addEventListener("click", action);
  return made;
}

// reperf's messages have commands in backticks.
function withCode(message) {
  return message.split(/`([^`]+)`/).map((part, index) => index % 2 ? element("code", "", part) : part);
}

function swatch(kind) {
  const made = element("span", "swatch");
  made.style.background = `var(--${kind})`;
  return made;
}

// Clears the canvas, and gives a pen that draws in CSS pixels and the theme's colours by name.
function canvasPen(canvas, width, height) {
  const style = getComputedStyle(document.documentElement);
  const pen = canvas.getContext("2d");

  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  pen.scale(devicePixelRatio, devicePixelRatio);
  return { pen, colour: (name) => style.getPropertyValue(`--${name}`) };
}

function joinFacts(...facts) {
  return facts.filter(Boolean).join(" · ");
}

function percent(part, whole) {
  return `${(whole ? 100 * part / whole : 0).toFixed(2)}%`;
}

const COUNT_FORMAT = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

function formatCount(count) {
  return COUNT_FORMAT.format(count);
}

function plural(count, noun) {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

function formatDuration(nanoseconds) {
  const [size, unit] = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"]].find(([step]) => nanoseconds >= step) ?? [1, "ns"];
  return `${Number((nanoseconds / size).toPrecision(4))} ${unit}`;
}

function formatWeight(weight, { countsTime }) {
  return countsTime ? formatDuration(weight) : `${formatCount(weight)} events`;
}

function clamp(value, least, most) {
  return Math.max(least, Math.min(value, most));
}

// The map's value for the key, which is made if there is none.
function entryOf(map, key, make) {
  return map.get(key) ?? map.set(key, make()).get(key);
}
