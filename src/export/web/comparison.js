// Sets the chosen samples against another stretch or the baseline, and shows what changed.
/* global Alignment, SampleSet, button, byId, element, explain, foldArguments, joinFacts, percent, putInWords,
   weightFormat */
/* exported ComparisonView */
"use strict";

const LENGTH_TOLERANCE = 0.01;
// The search for findings can take longer than the rest, so it waits until the selection stands still.
const FINDINGS_DELAY = 60;

class ComparisonView {
  constructor(profile, { baseline, matching }, choose) {
    Object.assign(this, { profile, baseline, matching, choose, timer: 0 });
  }

  // Gives the samples to show. If they are compared, they have "before" and "formatCompared".
  select(scope, stretch, others, showsInlines) {
    const isWhole = !stretch && scope.isChosen.every(Boolean);

    clearTimeout(this.timer);
    byId("comparison").hidden = !others.length && !this.baseline;
    if (others.length) {
      return this.againstStretches(scope, stretch, others, showsInlines);
    }
    if (this.baseline && isWhole) {
      return this.againstBaseline(scope, showsInlines);
    }
    this.show({ caveats: ["The baseline is set against all samples, and only some are chosen."] });
    return scope.select(stretch && [stretch], showsInlines);
  }

  // As in `compare`, stretches of different lengths are compared as rates.
  againstStretches(scope, stretch, others, showsInlines) {
    const { clock, event } = scope;
    const ratio = clock.length([stretch], event) / clock.length(others, event);
    const scale = ratio > 0 && ratio < Infinity && Math.abs(ratio - 1) > LENGTH_TOLERANCE ? ratio : 1;
    const selection = scope.select([stretch], showsInlines);
    const before = scope.select(others, showsInlines, scale);
    const format = weightFormat(event.countsTime, Math.max(selection.weight, before.weight));
    const subject = clock.isOfOneHost ?
      `--old-time ${clock.argument(others, event)} --new-time ${clock.argument([stretch], event)}` : "";

    byId("comparison").setAttribute("aria-busy", "true");
    this.timer = setTimeout(() => {
      const alignment = new Alignment(this.profile, event, this.matching, [before.costs, selection.costs]);
      this.show({ ...putInWords(explain(alignment), format, scale), subject });
    }, FINDINGS_DELAY);
    return Object.assign(selection, { before, formatCompared: format });
  }

  // Weights are means of the runs, as in the findings.
  againstBaseline(scope, showsInlines) {
    const { weights, newRuns, isRelative, explanation } = this.baseline;
    const { tree } = this.profile;
    const selection = scope.select(null, showsInlines, 1 / newRuns);
    const periods = weights.filter((number, index) => index % 2).map((weight) => weight / newRuns);
    const nodes = weights.filter((number, index) => !(index % 2)).map((node) => tree.renumbered[node]);
    const before = new SampleSet(tree, { nodes }, { periods, samples: new Uint8Array(nodes.length) }, showsInlines);
    const formatShare = (weight, isChange) => `${isChange && weight >= 0 ? "+" : ""}${percent(weight, selection.weight)}`;

    this.show(explanation);
    return Object.assign(selection, { before, formatCompared: isRelative ? formatShare :
      weightFormat(scope.event.countsTime, Math.max(selection.weight, before.weight)) });
  }

  show({ total, subject = "", findings = [], caveats = [] }) {
    byId("comparison").removeAttribute("aria-busy");
    byId("total-change").textContent = total ? `Total: ${total}` : "";
    byId("compared").textContent = subject;
    byId("caveats").textContent = caveats.join(" ");
    byId("changes").tBodies[0].replaceChildren(...findings.map((finding) => this.makeRow(finding)));
  }

  makeRow(finding) {
    const label = this.profile.tree.labels[finding.label];
    const name = foldArguments(finding.name);

    return element("tr", "",
      element("td", `count ${finding.change.startsWith("-") ? "shrank" : "grew"}`, finding.change),
      element("td", "",
        element("div", "", label ? button("link", () => this.choose(label), name) : element("b", "", name),
          foldArguments(finding.cause)),
        element("p", "quiet", joinFacts(`${finding.old} -> ${finding.new}`, finding.path, finding.line))));
  }
}
