// The parts of the page that never change: its heading, the doctor's findings and the theme.
/* global byId, element, formatDuration, joinFacts, plural, swatch, withCode */
/* exported showHeading, showDiagnosis, showLegend, followTheme */
"use strict";

const HEALTHY_SHARE = 0.95;
const THEME_KEY = "reperf-theme";

function showHeading(data) {
  document.title = `${data.title} – reperf`;
  byId("title").textContent = data.title;
  byId("about").textContent = joinFacts(data.recordings.length > 1 && plural(data.recordings.length, "recording"),
    data.device, data.host, data.machine, data.kernel && `Linux ${data.kernel}`,
    data.duration && formatDuration(data.duration));
  byId("version").textContent = `Made by reperf ${data.version}`;
}

function showLegend(labels, { states, before }) {
  const words = { jit: "JIT", aot: "compiled ahead" };
  const used = new Set(labels.map((label) => label.kind));
  const ofCode = ["user", "inlined", "kernel", "jit", "interpreted", "aot", "unnamed"].filter((kind) => used.has(kind));
  const ofWaits = Array.from(states.keys()).filter((state) => state !== "running").sort();
  const kinds = before ? ["grew", "shrank"] : [...ofCode, ...ofWaits];

  byId("legend").replaceChildren(...kinds.map((kind) => element("span", "", swatch(kind), words[kind] ?? kind)));
}

// As `reperf doctor` has it: only all is 100%, and only none is 0%.
function roundedShare(part, whole) {
  const share = whole ? 100 * part / whole : 0;
  return `${(part && part < whole ? Math.min(Math.max(share, 0.1), 99.9) : share).toFixed(1)}%`;
}

function showDiagnosis({ samples, lostSamples, judgedStacks, wholeStacks, frames, namedFrames, findings }) {
  const taken = samples + lostSamples;
  const measure = (name, part, whole, good) => element("span", "", `${name} `,
    element("b", good >= HEALTHY_SHARE * whole ? "good" : "warning", roundedShare(part, whole)));

  byId("health").append(
    judgedStacks ? measure("Whole stacks", wholeStacks, judgedStacks, wholeStacks) : "",
    measure("Named frames", namedFrames, frames, namedFrames),
    measure("Lost samples", lostSamples, taken, samples),
    element("span", "quiet", findings.length ? plural(findings.length, "finding") : "Nothing is wrong"));
  byId("findings").append(...findings.map((finding) => element("li", "",
    element("b", "", finding.samples ? roundedShare(finding.samples, taken) : "note"),
    element("p", "", ...withCode(finding.problem)), element("p", "quiet", ...withCode(`Remedy: ${finding.remedy}`)))));
}

// A browser may refuse storage to a file. The theme then lasts until the page is closed.
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

// It is the system's theme until the reader chooses the other one, and again once they switch back.
function followTheme(redraw) {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const { dataset } = document.documentElement;
  const systemTheme = () => system.matches ? "dark" : "light";
  const savedTheme = () => withStorage((storage) => storage.getItem(THEME_KEY)) ?? systemTheme();

  dataset.theme = savedTheme();
  system.addEventListener("change", () => {
    dataset.theme = savedTheme();
    redraw();
  });
  byId("theme").addEventListener("click", () => {
    dataset.theme = dataset.theme === "dark" ? "light" : "dark";
    withStorage((storage) => dataset.theme === systemTheme() ? storage.removeItem(THEME_KEY) :
      storage.setItem(THEME_KEY, dataset.theme));
    redraw();
  });
}
