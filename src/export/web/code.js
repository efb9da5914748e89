// The code that html_listings.c wrote, and what some samples spent in it. Nothing here touches the page.
/* global SubtreeSums, entryOf */
/* exported Code */
"use strict";

const NO_LINE = -1;
const VALUES_PER_INSTRUCTION = 3;

class Code {
  constructor(written, tree) {
    let [label, file, instructionCount] = [null, null, 0];

    Object.assign(this, { tree, chains: written.chains, includesSource: written.includesSource });
    this.failures = new Map(written.failures); // By a label's id, or by a binary's name.
    this.linesOfLabel = new Map();
    this.lines = written.lines.map(([number, text, newLabel, newFile], id) => {
      [label, file] = [tree.labels[newLabel] ?? label, newFile ?? file];
      const line = { id, number, text, label, file, startsFile: newFile !== undefined };
      entryOf(this.linesOfLabel, label, () => []).push(line);
      return line;
    });
    this.listings = written.listings.map((listing) => {
      const first = instructionCount;
      instructionCount += listing.instructions.length / VALUES_PER_INSTRUCTION;
      return { ...listing, label: tree.labels[listing.label], first };
    });
    this.chainOf = Int32Array.from(this.listings.flatMap(({ instructions }) =>
      instructions.filter((value, index) => index % VALUES_PER_INSTRUCTION === 2)));
  }

  has(label) {
    return this.linesOfLabel.has(label);
  }

  failure(label) {
    return this.failures.get(label.id) ?? this.failures.get(label.binary);
  }

  // By instruction: the line of this function that it is part of, also through inlined calls.
  findLines(label) {
    const lineOfChain = new Int32Array(this.chains.length / 2).fill(NO_LINE);
    for (let chain = 1; chain < lineOfChain.length; chain++) {
      const line = this.chains[2 * chain + 1];
      lineOfChain[chain] = this.lines[line].label === label ? line : lineOfChain[this.chains[2 * chain]];
    }
    return this.chainOf.map((chain) => lineOfChain[chain]);
  }

  // The whole is not the sum of the lines: in a recursion, a sample counts for several of them.
  measure(label, selection) {
    const { tree } = this;
    const lineOf = this.findLines(label);
    const own = new Float64Array(this.lines.length);
    const ofInstruction = new Float64Array(lineOf.length);
    const calls = new SubtreeSums(tree, this.lines.length);
    const whole = new SubtreeSums(tree, 1);

    for (let node = 1; node < tree.count; node++) {
      const instruction = tree.marks[node] - 1;
      if (instruction >= 0 && tree.isFunction(node) && lineOf[instruction] !== NO_LINE) {
        own[lineOf[instruction]] += selection.self[node];
        ofInstruction[instruction] += selection.self[node];
        calls.add(lineOf[instruction], node, selection.total[node] - selection.self[node]);
        whole.add(0, node, selection.total[node]);
      }
    }
    return { label, lineOf, own, ofInstruction, calls: calls.weights, whole: whole.weights[0] };
  }

  // The measured function's instructions, for each listing that has any. An inlined one has some in each host.
  assemblies({ lineOf, ofInstruction }) {
    return this.listings.map(({ label, start, first, instructions }) => {
      const own = [];
      for (let at = 0, offset = 0, id = first; at < instructions.length; at += VALUES_PER_INSTRUCTION, id++) {
        offset += instructions[at];
        if (lineOf[id] !== NO_LINE) {
          own.push({ offset, text: instructions[at + 1], line: this.lines[lineOf[id]], cost: ofInstruction[id] });
        }
      }
      return { label, start, instructions: own, cost: own.reduce((sum, { cost }) => sum + cost, 0) };
    }).filter(({ instructions }) => instructions.length);
  }
}
