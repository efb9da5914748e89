// The table of functions, and the lists of callers and callees.
/* global byId, element, fitName, formatCount, percent, plural, swatch */
/* exported FunctionTable, showCallers, showCallees */
"use strict";

const ROWS_AT_A_TIME = 100;
const NAME_CHARACTER_WIDTH = 7.3;
const NAME_MARGINS = 32;
const TAG_CHARACTERS = 7;
const SHARE_WIDTH = 76;
const FEWEST_CHARACTERS = 12;
// By the mark of a thread's node.
const ROOT_WORDS = ["(the thread starts here)", "(the stack is cut here)", "(no caller was recorded)"];

function shareCell(part, whole, className = "share") {
  const cell = element("td", className, percent(part, whole));
  cell.style.setProperty("--share", percent(part, whole));
  return cell;
}

function nameCell(label, width, tag = label.isInlined && "inlined") {
  const room = Math.floor((width - NAME_MARGINS) / NAME_CHARACTER_WIDTH) - (tag ? TAG_CHARACTERS : 0);
  const cell = element("td", "name", swatch(label.kind), fitName(label.name, Math.max(room, FEWEST_CHARACTERS)));

  cell.title = `${label.name} (${label.binary})`;
  cell.append(tag ? element("small", "", tag) : "");
  return cell;
}

// One row of a table is a tab stop, and the arrow keys lead to the others.
function choosableRow(cells, isFirst, choose) {
  const row = element("tr", "", ...cells);
  row.tabIndex = isFirst ? 0 : -1;
  row.addEventListener("click", choose);
  row.addEventListener("keydown", (event) => {
    const rows = row.parentNode;
    const next = { ArrowUp: row.previousSibling, ArrowDown: row.nextSibling, Home: rows.firstChild, End: rows.lastChild };
    if (event.key === "Enter") {
      choose();
    } else if (next[event.key]) {
      event.preventDefault();
      row.tabIndex = -1;
      next[event.key].tabIndex = 0;
      next[event.key].focus();
    }
  });
  return row;
}

// A neighbour has a weight, and either a label or words.
function showNeighbours(id, neighbours, whole, choose) {
  const body = byId(id).tBodies[0];
  const hadFocus = body.contains(document.activeElement);
  const width = byId(id).clientWidth - SHARE_WIDTH;

  body.replaceChildren(...neighbours.map(({ label, words, weight, tag }, index) => choosableRow(
    [shareCell(weight, whole), label ? nameCell(label, width, tag) : element("td", "quiet", words)],
    index === 0, () => label && choose(label))));
  if (!neighbours.length) {
    body.append(choosableRow([element("td", "quiet", "None")], true, () => {}));
  }
  byId(id).parentNode.scrollTop = 0;
  if (hadFocus) {
    body.firstChild.focus();
  }
}

// The lightest of many share a row, so that the callers still add up.
function showCallers({ callers, roots, recursions }, whole, choose) {
  const rest = callers.slice(ROWS_AT_A_TIME);
  const others = { words: `(${plural(rest.length, "other")})`, weight: rest.reduce((sum, { weight }) => sum + weight, 0) };
  const outer = [...callers.slice(0, ROWS_AT_A_TIME), ...ROOT_WORDS.map((words, mark) => ({ words, weight: roots[mark] }))];

  showNeighbours("callers", [...outer.filter(({ weight }) => weight).sort((a, b) => b.weight - a.weight),
    ...rest.length ? [others] : [],
    ...recursions.slice(0, ROWS_AT_A_TIME).map((caller) => ({ ...caller, tag: "recursion" }))], whole, choose);
}

function showCallees({ callees }, whole, choose) {
  showNeighbours("callees", callees.slice(0, ROWS_AT_A_TIME), whole, choose);
}

// It has the rows from "first" up to "end" of the sorted functions.
class FunctionTable {
  // An order is a column's key, with "-" in front if it is reversed.
  constructor(choose, sortBy) {
    Object.assign(this, { choose, first: 0, end: 0, rowsByLabel: new Map(), chosen: null });
    this.table = byId("functions");
    this.headings = Array.from(this.table.tHead.rows[0].cells);
    for (const heading of this.headings) {
      heading.addEventListener("click", () => sortBy((this.order === heading.dataset.key ? "-" : "") + heading.dataset.key));
    }
    byId("earlier").addEventListener("click", () => this.fill(this.first - ROWS_AT_A_TIME, this.end));
    byId("more").addEventListener("click", () => this.fill(this.first, this.end + ROWS_AT_A_TIME));
  }

  // When two sets of samples are compared, formatWeight is given, and the figures are weights instead of shares.
  show(functions, whole, order, formatWeight) {
    const sorted = this.headings.find(({ dataset }) => dataset.key === order?.replace(/^-/, ""));
    const { key } = (sorted ?? this.headings.find(({ dataset }) => dataset.key === "self")).dataset;
    const isDescending = (key !== "name" && key !== "binary") !== Boolean(sorted && order !== key);
    const sign = isDescending ? -1 : 1;

    Object.assign(this, { functions, whole, formatWeight, order: sorted ? order : key });
    functions.sort((a, b) => sign * ((a[key] > b[key]) - (a[key] < b[key])) || b.total - a.total);
    for (const heading of this.headings) {
      heading.ariaSort = heading.dataset.key !== key ? null : isDescending ? "descending" : "ascending";
    }
    this.table.classList.toggle("compared", Boolean(formatWeight));
    byId("function-count").textContent = plural(functions.length, "function");
    this.fill(0, ROWS_AT_A_TIME);
    this.table.parentNode.scrollTop = 0;
  }

  figureCells({ self, total, samples, oldSelf, oldTotal, change }) {
    const weight = (value, className) => element("td", `count ${className}`, this.formatWeight(value));

    if (!this.formatWeight) {
      return [shareCell(self, this.whole), shareCell(total, this.whole),
        element("td", "count samples", formatCount(samples))];
    }
    return [weight(oldSelf, "own"), weight(self, "own new"), weight(oldTotal, "old"), weight(total, "new"),
      element("td", `count ${change > 0 ? "grew" : "shrank"}`, this.formatWeight(change, true))];
  }

  fill(first, end) {
    const body = this.table.tBodies[0];
    const width = this.headings.find(({ dataset }) => dataset.key === "name").clientWidth;

    [this.first, this.end] = [Math.max(first, 0), Math.min(end, this.functions.length)];
    this.rowsByLabel = new Map(this.functions.slice(this.first, this.end).map((row, index) => [row.label, choosableRow(
      [...this.figureCells(row), nameCell(row.label, width), element("td", "binary", row.binary)],
      index === 0, () => this.choose(row.label))]));
    body.replaceChildren(...this.rowsByLabel.values());
    this.rowsByLabel.get(this.chosen)?.setAttribute("aria-current", "true");
    byId("earlier").hidden = !this.first;
    byId("more").hidden = this.end === this.functions.length;
  }

  mark(label) {
    this.rowsByLabel.get(this.chosen)?.removeAttribute("aria-current");
    this.rowsByLabel.get(label)?.setAttribute("aria-current", "true");
    this.chosen = label;
  }

  // Brings the marked row into sight. Only the table scrolls, since the page must stay where the reader is.
  reveal() {
    const index = this.functions.findIndex(({ label }) => label === this.chosen);
    const scroller = this.table.parentNode;

    if (index >= 0 && !this.rowsByLabel.has(this.chosen)) {
      this.fill(index - ROWS_AT_A_TIME / 2, index + ROWS_AT_A_TIME / 2);
    }
    const row = this.rowsByLabel.get(this.chosen)?.getBoundingClientRect();
    const { top, bottom, height } = scroller.getBoundingClientRect();
    if (row && (row.top < top + this.table.tHead.offsetHeight || row.bottom > bottom)) {
      scroller.scrollTop += row.top - top - height / 2;
    }
  }

  focus() {
    (this.rowsByLabel.get(this.chosen) ?? this.table.tBodies[0].firstChild)?.focus();
  }
}
