// The table of functions, and the lists of callers and callees.
/* global byId, element, fitName, formatCount, percent, plural, swatch */
/* exported FunctionTable, showCallers, showCallees */
"use strict";

const ROWS_AT_A_TIME = 50;
const NEIGHBOURS_AT_FIRST = 20;
const NAME_CHARACTER_WIDTH = 7.3;
const NAME_MARGINS = 32;
const TAG_CHARACTERS = 7;
const NARROWEST_WITH_TAG = 200;
const SHARE_WIDTH = 76;
const FEWEST_CHARACTERS = 12;
const LOOK_AHEAD = "100px";
// By the mark of a thread's node.
const ROOT_WORDS = ["(the thread starts here)", "(the stack is cut here)", "(no caller was recorded)"];

function shareCell(part, whole, className = "share") {
  const cell = element("td", className, percent(part, whole));
  cell.style.setProperty("--share", percent(part, whole));
  return cell;
}

// In a narrow cell, only the colour says that a function is inlined.
function nameCell(label, width, tag = label.isInlined && width >= NARROWEST_WITH_TAG && "inlined") {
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

// A neighbour has a weight, and either a label or words; words may have an action. place is the row to go to.
function showNeighbours(id, neighbours, whole, choose, place) {
  const body = byId(id).tBodies[0];
  const hadFocus = body.contains(document.activeElement);
  const width = byId(id).clientWidth - SHARE_WIDTH;

  body.replaceChildren(...neighbours.map(({ label, words, action, weight, tag }, index) => choosableRow(
    [weight ? shareCell(weight, whole) : element("td", "share"),
      label ? nameCell(label, width, tag) : element("td", action ? "offer" : "quiet", words)],
    index === place, () => label ? choose(label) : action?.())));
  if (!neighbours.length) {
    body.append(choosableRow([element("td", "quiet", "None")], true, () => {}));
  }
  if (!place) {
    byId(id).parentNode.scrollTop = 0;
  }
  if (hadFocus) {
    body.rows[place].focus();
  }
}

// The lightest of many share a row until it is chosen, so that the callers still add up.
function showCallers(neighbours, whole, choose, count = NEIGHBOURS_AT_FIRST, place = 0) {
  const { callers, roots, recursions } = neighbours;
  const outer = [...callers, ...ROOT_WORDS.map((words, mark) => ({ words, weight: roots[mark] }))]
    .filter(({ weight }) => weight).sort((a, b) => b.weight - a.weight);
  const inner = recursions.map((caller) => ({ ...caller, tag: "recursion" }));
  const rest = [...outer, ...inner].slice(count);
  const others = { words: `(${plural(rest.length, "other")})`,
    weight: outer.slice(count).reduce((sum, { weight }) => sum + weight, 0),
    action: () => showCallers(neighbours, whole, choose, count + ROWS_AT_A_TIME, count) };

  showNeighbours("callers", [...[...outer, ...inner].slice(0, count), ...rest.length ? [others] : []], whole, choose, place);
}

// A sample of a recursion may be in several callees, so the others have no sum.
function showCallees(neighbours, whole, choose, count = NEIGHBOURS_AT_FIRST, place = 0) {
  const { callees } = neighbours;
  const others = { words: `(${plural(callees.length - count, "other")})`,
    action: () => showCallees(neighbours, whole, choose, count + ROWS_AT_A_TIME, count) };

  showNeighbours("callees", [...callees.slice(0, count), ...callees.length > count ? [others] : []], whole, choose, place);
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
    byId("more").addEventListener("click", () => this.extend());
    new IntersectionObserver((changes) => changes.at(-1).isIntersecting && this.extend(),
      { root: this.table.parentNode, rootMargin: LOOK_AHEAD }).observe(byId("more"));
  }

  // When two sets of samples are compared, formatCompared is given, and the figures are weights instead of shares.
  show(functions, whole, order, formatCompared) {
    const sorted = this.headings.find(({ dataset }) => dataset.key === order?.replace(/^-/, ""));
    const { key } = (sorted ?? this.headings.find(({ dataset }) => dataset.key === "self")).dataset;
    const isDescending = (key !== "name" && key !== "binary") !== Boolean(sorted && order !== key);
    const sign = isDescending ? -1 : 1;

    Object.assign(this, { functions, whole, formatCompared, order: sorted ? order : key });
    functions.sort((a, b) => sign * ((a[key] > b[key]) - (a[key] < b[key])) || b.total - a.total);
    for (const heading of this.headings) {
      heading.ariaSort = heading.dataset.key !== key ? null : isDescending ? "descending" : "ascending";
    }
    this.table.classList.toggle("compared", Boolean(formatCompared));
    byId("function-count").textContent = plural(functions.length, "function");
    this.fill(0, ROWS_AT_A_TIME);
    this.table.parentNode.scrollTop = 0;
  }

  figureCells({ self, total, samples, oldSelf, oldTotal, change }) {
    const weight = (value, className) => element("td", `count ${className}`, this.formatCompared(value));

    if (!this.formatCompared) {
      return [shareCell(self, this.whole), shareCell(total, this.whole),
        element("td", "count samples", formatCount(samples))];
    }
    return [weight(oldSelf, "own"), weight(self, "own new"), weight(oldTotal, "old"), weight(total, "new"),
      element("td", `count ${change > 0 ? "grew" : "shrank"}`, this.formatCompared(change, true))];
  }

  // Makes the rows that follow the table's, up to end.
  makeRows(end) {
    const width = this.headings.find(({ dataset }) => dataset.key === "name").clientWidth;
    const rows = this.functions.slice(this.end, end).map((row) => {
      const made = choosableRow([...this.figureCells(row), nameCell(row.label, width), element("td", "binary", row.binary)],
        !this.rowsByLabel.size, () => this.choose(row.label));
      this.rowsByLabel.set(row.label, made);
      return made;
    });

    this.end += rows.length;
    this.mark(this.chosen);
    byId("more").hidden = this.end === this.functions.length;
    return rows;
  }

  fill(first, end) {
    this.first = this.end = Math.max(first, 0);
    this.rowsByLabel.clear();
    this.table.tBodies[0].replaceChildren(...this.makeRows(end));
    byId("earlier").hidden = !this.first;
  }

  refill() {
    this.fill(this.first, this.end);
  }

  extend() {
    this.table.tBodies[0].append(...this.makeRows(this.end + ROWS_AT_A_TIME));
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
