// The table of functions, and the lists of callers and callees.
/* global byId, element, foldArguments, formatCount, percent, plural, swatch */
/* exported FunctionTable, showNeighbours */
"use strict";

const ROWS_AT_A_TIME = 200;
const LONGEST_WHOLE_NAME = 32;

function shareCell(part, whole) {
  const cell = element("td", "share", percent(part, whole));
  cell.style.setProperty("--share", percent(part, whole));
  return cell;
}

function nameCell(label) {
  const name = label.name.length > LONGEST_WHOLE_NAME ? foldArguments(label.name) : label.name;
  const cell = element("td", "name", swatch(label.kind), name);
  cell.title = `${label.name} (${label.binary})`;
  if (label.kind === "inlined") {
    cell.append(element("small", "", "inlined"));
  }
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

function showNeighbours(id, neighbours, whole, choose) {
  const body = byId(id).tBodies[0];
  const hadFocus = body.contains(document.activeElement);

  body.replaceChildren(...neighbours.slice(0, ROWS_AT_A_TIME).map(({ label, weight }, index) =>
    choosableRow([shareCell(weight, whole), nameCell(label)], index === 0, () => choose(label))));
  if (!neighbours.length) {
    body.append(choosableRow([element("td", "quiet", "None")], true, () => {}));
  }
  if (hadFocus) {
    body.firstChild.focus();
  }
}

class FunctionTable {
  constructor(choose) {
    Object.assign(this, { choose, key: "self", isDescending: true, rowsByLabel: new Map(), chosen: null });
    this.headings = Array.from(byId("functions").tHead.rows[0].cells);
    this.headings.forEach((heading) => heading.addEventListener("click", () => this.sortBy(heading.dataset.key)));
    byId("more").addEventListener("click", () => this.addRows());
  }

  show(functions, whole) {
    Object.assign(this, { functions, whole });
    byId("function-count").textContent = plural(functions.length, "function");
    this.fill();
  }

  sortBy(key) {
    this.isDescending = key === this.key ? !this.isDescending : key !== "name" && key !== "binary";
    this.key = key;
    this.fill();
  }

  fill() {
    const { key } = this;
    const sign = this.isDescending ? -1 : 1;

    this.functions.sort((a, b) => sign * ((a[key] > b[key]) - (a[key] < b[key])) || b.total - a.total);
    for (const heading of this.headings) {
      heading.ariaSort = heading.dataset.key !== key ? null : this.isDescending ? "descending" : "ascending";
    }
    this.rowsByLabel.clear();
    byId("functions").tBodies[0].replaceChildren();
    this.addRows();
  }

  addRows() {
    const shown = this.rowsByLabel.size;

    for (const { label, self, total, samples } of this.functions.slice(shown, shown + ROWS_AT_A_TIME)) {
      const cells = [shareCell(self, this.whole), shareCell(total, this.whole),
        element("td", "count", formatCount(samples)), nameCell(label), element("td", "binary", label.binary)];
      const row = choosableRow(cells, this.rowsByLabel.size === 0, () => this.choose(label));
      this.rowsByLabel.set(label, row);
      byId("functions").tBodies[0].append(row);
    }
    byId("more").hidden = this.rowsByLabel.size === this.functions.length;
    this.mark(this.chosen);
  }

  mark(label) {
    this.rowsByLabel.get(this.chosen)?.removeAttribute("aria-current");
    this.rowsByLabel.get(label)?.setAttribute("aria-current", "true");
    this.chosen = label;
  }

  focus() {
    (this.rowsByLabel.get(this.chosen) ?? byId("functions").tBodies[0].firstChild)?.focus();
  }
}
