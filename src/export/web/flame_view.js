// Draws frames on a canvas that covers only the rows in sight, and follows the mouse and the keys.
/* global byId, canvasPen, element, fitName, followWithTooltip, framesOf */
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
const NARROWEST_MATCH = 40;
const FRAME_NAME_LENGTH = 120;
const FAINTEST_CHANGE = 0.01; // Of the largest one in sight.

class FlameView {
  // describe gives a frame's facts as text. zoom is asked for a frame, and told whether the user picked it.
  constructor(describe, zoom) {
    Object.assign(this, { describe, zoom, matches: new Set(), chosen: null, rows: [], tour: null });
    this.viewport = byId("flame");
    this.canvas = byId("flame-canvas");
    this.viewport.addEventListener("scroll", () => this.draw());
    this.viewport.addEventListener("keydown", (event) => this.press(event));
    this.viewport.addEventListener("focus", () => this.draw());
    this.viewport.addEventListener("blur", () => this.draw());
    followWithTooltip(this.canvas, (event) => {
      const frame = this.frameAt(event);
      return frame && [describe(frame), frame.label.name];
    });
    this.canvas.addEventListener("click", (event) => this.pick(this.frameAt(event)));
    new ResizeObserver(() => {
      this.layOut();
      this.draw();
    }).observe(this.viewport);
  }

  // The caller then has it drawn.
  show(root, zoomed) {
    Object.assign(this, { root, zoomed });
    this.layOut();
    this.moveTo(zoomed);
    if (zoomed === root) {
      this.skipTrunk();
    } else {
      this.scrollTo(zoomed);
    }
  }

  scrollTo({ depth }) {
    const y = (depth - TRUNK_ROWS_IN_SIGHT) * ROW_HEIGHT;
    const { scrollTop, clientHeight } = this.viewport;

    if (y < scrollTop || y > scrollTop + clientHeight / 2) {
      this.viewport.scrollTop = y;
    }
  }

  // Deep programs start with many rows that all samples share, which would fill the view.
  skipTrunk() {
    const { clientWidth, clientHeight } = this.viewport;
    const fork = this.rows.findIndex((row) => row[0].width < TRUNK_SHARE * clientWidth) * ROW_HEIGHT;
    if (fork > clientHeight / 2) {
      this.viewport.scrollTop = fork - TRUNK_ROWS_IN_SIGHT * ROW_HEIGHT;
    }
  }

  pick(frame) {
    if (frame) {
      this.zoom(frame, true);
    }
  }

  // Goes to the next or the previous frame of a label, or of a set of them. The heaviest is the first.
  visit(sought, direction) {
    if (this.tour?.sought !== sought || this.tour?.root !== this.root) {
      const rest = framesOf(this.root, sought instanceof Set ? sought : new Set([sought]));
      this.tour = { sought, root: this.root, rest, seen: [], place: -1 };
    }
    const { tour, tour: { seen } } = this;
    const next = direction > 0 && tour.place + 1 === seen.length && tour.rest.next().value;

    if (next) {
      seen.push(next);
    }
    if (seen.length) {
      tour.place = (tour.place + direction + seen.length) % seen.length;
      this.reveal(seen[tour.place]);
    }
  }

  // Unless the frame can be read where it is, this zooms to the outermost frame under which it can.
  reveal(frame) {
    let around = frame;

    while (around.parent && frame.weight / around.parent.weight * this.viewport.clientWidth >= NARROWEST_MATCH) {
      around = around.parent;
    }
    if (!this.rows[frame.depth]?.some((box) => box.frame === frame && box.width >= NARROWEST_MATCH)) {
      this.zoom(around, false);
    }
    this.scrollTo(frame);
    this.moveTo(frame);
    this.viewport.focus();
    this.draw();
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
    this.largestChange = this.rows.flat().reduce((most, { frame }) =>
      Math.max(most, Math.abs(frame.weight - frame.oldWeight)), 0);
  }

  draw() {
    const { clientWidth, clientHeight, scrollTop } = this.viewport;
    const { pen, colour } = canvasPen(this.canvas, clientWidth, clientHeight);
    const firstRow = Math.floor(scrollTop / ROW_HEIGHT);

    this.canvas.style.width = `${clientWidth}px`;
    this.canvas.style.height = `${clientHeight}px`;
    pen.translate(0, -scrollTop);
    pen.font = `11px ${colour("code")}`;
    pen.textBaseline = "middle";
    this.characterWidth = pen.measureText("m").width;
    for (const row of this.rows.slice(firstRow, firstRow + clientHeight / ROW_HEIGHT + 2)) {
      row.forEach((box) => this.drawBox(pen, colour, box));
    }
  }

  // The colours that a frame is painted with, one over the other, and their opacities.
  coatsOf(frame) {
    const change = (frame.weight - frame.oldWeight) / this.largestChange;

    if (this.matches.has(frame.label)) {
      return [["match", 1]];
    }
    if (frame.direction.oldWeights) {
      return [["thread", 1],
        [change > 0 ? "grew" : "shrank", Math.abs(change) > FAINTEST_CHANGE ? Math.sqrt(Math.abs(change)) : 0]];
    }
    return [[frame.colour, frame.depth < this.zoomed.depth ? ANCESTOR_OPACITY :
      1 - frame.label.name.length % SHADE_COUNT * SHADE_STEP]];
  }

  drawBox(pen, colour, { frame, x, width }) {
    const { label } = frame;
    const y = frame.depth * ROW_HEIGHT;
    const inner = width > 2 ? width - 1 : width;
    const room = Math.floor((width - 2 * TEXT_INDENT) / this.characterWidth);
    const isCursor = frame === this.cursor && this.viewport.matches(":focus-visible");

    for (const [name, opacity] of this.coatsOf(frame)) {
      pen.globalAlpha = opacity;
      pen.fillStyle = colour(name);
      pen.fillRect(x, y, inner, ROW_HEIGHT - 1);
    }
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

  moveTo(frame) {
    const y = frame.depth * ROW_HEIGHT;
    const { scrollTop, clientHeight } = this.viewport;

    this.cursor = frame;
    this.viewport.scrollTop = Math.max(Math.min(scrollTop, y), y + 2 * ROW_HEIGHT - clientHeight);
    byId("frame").replaceChildren(element("span", "", `${fitName(frame.label.name, FRAME_NAME_LENGTH)}: `),
      element("span", "", this.describe(frame)));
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
      this.draw();
    }
  }
}
