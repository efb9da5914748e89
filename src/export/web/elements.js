// Small helpers for the page. Names only ever enter it as text nodes.
/* exported byId, element, percent, formatCount, formatDuration, plural, swatch */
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

function swatch(kind) {
  const made = element("span", "swatch");
  made.style.background = `var(--${kind})`;
  return made;
}

function percent(part, whole) {
  return `${(whole ? 100 * part / whole : 0).toFixed(2)}%`;
}

const COUNT_FORMAT = new Intl.NumberFormat("en-US");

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
