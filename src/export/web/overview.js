// The parts of the page that never change: its heading, the doctor's findings and the theme.
/* global byId, element, formatDuration, plural, swatch */
/* exported showHeading, showDiagnosis, showLegend, showChangeLegend, followTheme */
"use strict";

const HEALTHY_SHARE = 0.95;

function showHeading(data) {
  document.title = `${data.title} – reperf`;
  byId("title").textContent = data.title;
  byId("about").textContent = [data.recordings > 1 && `${data.recordings} recordings`, data.host, data.machine,
    data.kernel && `Linux ${data.kernel}`, data.duration && formatDuration(data.duration)].filter(Boolean).join(" · ");
  byId("version").textContent = `Made by reperf ${data.version}`;
}

function showChangeLegend({ name, isRelative }) {
  byId("legend").replaceChildren(...["grew", "shrank"].map((way) => element("span", "", swatch(way), way)),
    element("span", "", `${isRelative ? "in share " : ""}since ${name}`));
}

function showLegend(labels, states) {
  const used = new Set(labels.map((label) => label.kind));
  const kinds = ["user", "inlined", "kernel", "jit", "unnamed"].filter((kind) => used.has(kind));
  kinds.push(...Array.from(states.keys()).filter((state) => state !== "running").sort());
  byId("legend").replaceChildren(...kinds.map((kind) => element("span", "", swatch(kind), kind === "jit" ? "JIT" : kind)));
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
    element("p", "", finding.problem), element("p", "quiet", `Remedy: ${finding.remedy}`))));
}

function followTheme(redraw) {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const setDark = (isDark) => {
    document.documentElement.dataset.theme = isDark ? "dark" : "light";
    redraw();
  };

  setDark(system.matches);
  system.addEventListener("change", () => setDark(system.matches));
  byId("theme").addEventListener("click", () => setDark(document.documentElement.dataset.theme !== "dark"));
}
