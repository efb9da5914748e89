// Draws frames on a canvas that covers only the rows in sight, and follows the mouse and the keys.
/* global byId, element, fitName */
/* exported FlameView */
"use strict";

const ROW_HEIGHT = 19;
const NARROWEST_FRAME = 0.6;
const TEXT_INDENT = 4;
const SHORTEST_TEXT = 3;
const ANCESTOR_OPACITY = 0.55;
const SHADE_COUNT = 4;
const SHADE_STEP = 0.06;
const TRUNK_SHARE = 0.75;
const TRUNK_ROWS_IN_SIGHT = 3;
const TOOLTIP_GAP = 14;

class FlameView {
  // describe gives a frame's facts as text; choose is told of the label that the user picks.
  constructor(describe, choose) {
    Object.assign(this, { describe, choose, matches: new Set(), chosen: null, rows: [] });
    this.viewport = byId("flame");
    this.canvas = byId("flame-canvas");
    this.viewport.addEventListener("scroll", () => this.draw());
    this.viewport.addEventListener("keydown", (event) => this.press(event));
    this.viewport.addEventListener("focus", () => this.draw());
    this.viewport.addEventListener("blur", () => this.draw());
    this.canvas.addEventListener("mousemove", (event) => this.showTooltip(event));
    this.canvas.addEventListener("mouseleave", () => { byId("tooltip").hidden = true; });
    this.canvas.addEventListener("click", (event) => this.pick(this.frameAt(event)));
    byId("reset-zoom").addEventListener("click", () => this.zoom(this.root));
    new ResizeObserver(() => this.layOut()).observe(this.viewport);
  }

  // changes is a FrameChanges to colour the frames by, or null to colour them by their kind.
  show(root, changes) {
    this.root = root;
    this.changes = changes;
    this.zoom(root);
    this.skipTrunk();
  }

  // Deep programs start with many rows that all samples share, which would fill the view.
  skipTrunk() {
    const { clientWidth, clientHeight } = this.viewport;
    const fork = this.rows.findIndex((row) => row[0].width < TRUNK_SHARE * clientWidth) * ROW_HEIGHT;
    if (fork > clientHeight / 2) {
      this.viewport.scrollTop = fork - TRUNK_ROWS_IN_SIGHT * ROW_HEIGHT;
    }
  }

  zoom(frame) {
    this.zoomed = frame;
    byId("reset-zoom").disabled = frame === this.root;
    this.layOut();
    this.moveTo(frame);
  }

  pick(frame) {
    if (frame) {
      this.zoom(frame);
      this.choose(frame.label);
    }
  }

  layOut() {
    const width = this.viewport.clientWidth;
    const scale = width / this.zoomed.weight;
    const below = (box) => box.frame.children
      .filter((frame) => frame.weight * scale >= NARROWEST_FRAME)
      .map((frame) => ({ frame, x: (frame.start - this.zoomed.start) * scale, width: frame.weight * scale }));

    this.rows = [];
    for (let frame = this.zoomed; frame; frame = frame.parent) {
      this.rows.unshift([{ frame, x: 0, width }]);
    }
    for (let row = this.rows.at(-1).flatMap(below); row.length; row = row.flatMap(below)) {
      this.rows.push(row);
    }
    byId("flame-extent").style.height = `${this.rows.length * ROW_HEIGHT}px`;
    this.draw();
  }

  draw() {
    const { clientWidth, clientHeight, scrollTop } = this.viewport;
    const style = getComputedStyle(this.canvas);
    const colour = (name) => style.getPropertyValue(`--${name}`);
    const pen = this.canvas.getContext("2d");
    const firstRow = Math.floor(scrollTop / ROW_HEIGHT);

    this.canvas.width = clientWidth * devicePixelRatio;
    this.canvas.height = clientHeight * devicePixelRatio;
    this.canvas.style.width = `${clientWidth}px`;
    this.canvas.style.height = `${clientHeight}px`;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.translate(0, -scrollTop);
    pen.font = `11px ${colour("code")}`;
    pen.textBaseline = "middle";
    this.characterWidth = pen.measureText("m").width;
    for (const row of this.rows.slice(firstRow, firstRow + clientHeight / ROW_HEIGHT + 2)) {
      row.forEach((box) => this.drawBox(pen, colour, box));
    }
  }

  drawBox(pen, colour, { frame, x, width }) {
    const { label } = frame;
    const y = frame.depth * ROW_HEIGHT;
    const inner = width > 2 ? width - 1 : width;
    const room = Math.floor((width - 2 * TEXT_INDENT) / this.characterWidth);
    const isCursor = frame === this.cursor && this.viewport.matches(":focus-visible");
    const paint = this.changes?.paint(frame) ??
      { colour: frame.colour, opacity: 1 - label.name.length % SHADE_COUNT * SHADE_STEP };

    pen.globalAlpha = paint.opacity * (frame.depth < this.zoomed.depth ? ANCESTOR_OPACITY : 1);
    pen.fillStyle = colour(this.matches.has(label) ? "match" : paint.colour);
    pen.fillRect(x, y, inner, ROW_HEIGHT - 1);
    pen.globalAlpha = 1;
    if (room >= SHORTEST_TEXT) {
      pen.fillStyle = colour("frame-text");
      pen.fillText(fitName(label.name, room), x + TEXT_INDENT, y + ROW_HEIGHT / 2, width - TEXT_INDENT);
    }
    if (isCursor || (label === this.chosen && width > 2)) {
      pen.lineWidth = isCursor ? 2 : 1;
      pen.strokeStyle = colour(isCursor ? "accent" : "text");
      pen.strokeRect(x + 0.5, y + 0.5, inner - 1, ROW_HEIGHT - 2);
    }
  }

  frameAt({ offsetX, offsetY }) {
    const row = this.rows[Math.floor((offsetY + this.viewport.scrollTop) / ROW_HEIGHT)];
    return row?.find(({ x, width }) => x <= offsetX && offsetX < x + width)?.frame;
  }

  showTooltip(event) {
    const frame = this.frameAt(event);
    const tooltip = byId("tooltip");

    tooltip.hidden = !frame;
    if (frame) {
      tooltip.replaceChildren(element("p", "name", frame.label.name), element("p", "quiet", this.describe(frame)));
      tooltip.style.left = "0";
      tooltip.style.left = `${Math.min(event.clientX, innerWidth - tooltip.offsetWidth - 3 * TOOLTIP_GAP) + TOOLTIP_GAP}px`;
      tooltip.style.top = `${event.clientY + TOOLTIP_GAP}px`;
    }
  }

  moveTo(frame) {
    const y = frame.depth * ROW_HEIGHT;
    const { scrollTop, clientHeight } = this.viewport;

    this.cursor = frame;
    this.viewport.scrollTop = Math.max(Math.min(scrollTop, y), y + 2 * ROW_HEIGHT - clientHeight);
    byId("frame").textContent = `${frame.label.name}: ${this.describe(frame)}`;
    this.draw();
  }

  press(event) {
    const { cursor } = this;
    const row = this.rows[cursor.depth] ?? [];
    const place = row.findIndex((box) => box.frame === cursor);
    const move = (frame) => frame && this.moveTo(frame);
    const action = {
      ArrowUp: () => move(cursor.parent),
      ArrowDown: () => move(this.rows[cursor.depth + 1]?.find((box) => box.frame.parent === cursor)?.frame),
      ArrowLeft: () => move(row[place - 1]?.frame),
      ArrowRight: () => move(row[place + 1]?.frame),
      Enter: () => this.pick(cursor),
    }[event.key];

    if (action) {
      event.preventDefault();
      action();
    }
  }
}
