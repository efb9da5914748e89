// Time folded into a column for each second, which runs upwards. What repeats lines up, however short it is.
/* global SECOND, byId, canvasPen, clamp, describeThreads, formatWeight */
/* exported HeatMap */
"use strict";

const FINEST_CELL = 20e6;
const COARSEST_CELL = 100e6;
const MOST_COLUMNS = 1000;
const FAINTEST_CELL = 0.08;

class HeatMap {
  // Why the range cannot be folded, or "".
  static obstacle(clock, range) {
    if (clock.step > COARSEST_CELL) {
      return "The steps of this recording are too long for a heat map";
    }
    return (range.to - range.from) * clock.step > MOST_COLUMNS * SECOND ? "Zoom in for a heat map" : "";
  }

  // Wall-clock time passes evenly, so its map has only the time on the CPU.
  constructor({ state, clock, event, isChosen }, range) {
    const secondSteps = SECOND / clock.step;
    const isWall = event.name === "wall" && event.stateNames;
    const counts = (chosen, tally) => chosen && (!isWall || event.stateNames[event.states[tally]] === "running");

    Object.assign(this, { event, canvas: byId("heat-map"), name: describeThreads(state) });
    this.measure = isWall ? "running" : event.name;
    this.cellSteps = Math.max(FINEST_CELL / clock.step, 1);
    this.rows = secondSteps / this.cellSteps;
    this.range = { from: Math.floor(range.from / secondSteps) * secondSteps,
      to: Math.ceil(range.to / secondSteps) * secondSteps };
    this.columns = (this.range.to - this.range.from) / secondSteps;
    this.sums = new Float64Array(this.rows * this.columns);
    event.history.addToSeries(this.range, this.cellSteps,
      Array.from(isChosen, (chosen, tally) => counts(chosen, tally) && this.sums));
  }

  // The stretch of the cell under the pointer.
  stretchAt({ clientX, clientY }) {
    const { left, bottom, width, height } = this.canvas.getBoundingClientRect();
    const index = (share, count) => clamp(Math.floor(share * count), 0, count - 1);
    const cell = index((clientX - left) / width, this.columns) * this.rows + index((bottom - clientY) / height, this.rows);

    return { from: this.range.from + cell * this.cellSteps, to: this.range.from + (cell + 1) * this.cellSteps };
  }

  // The cell under the pointer: its stretch, its figures and whose they are.
  cellAt(pointer) {
    const stretch = this.stretchAt(pointer);
    const sum = this.sums[(stretch.from - this.range.from) / this.cellSteps];

    return { stretch, figures: sum ? `${this.measure} ${formatWeight(sum, this.event)}` : "", name: this.name };
  }

  // marks are pairs of a stretch and the colour that its cells take.
  draw(marks) {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const { pen, colour } = canvasPen(this.canvas, width, height);
    const highest = this.sums.reduce((most, sum) => Math.max(most, sum), 0) || 1;
    const x = (column) => Math.round(column * width / this.columns);
    const y = (row) => Math.round(height - row * height / this.rows);
    const colours = new Map(["meter", ...marks.map(([, name]) => name)].map((name) => [name, colour(name)]));

    this.sums.forEach((sum, cell) => {
      const [column, row] = [Math.floor(cell / this.rows), cell % this.rows];
      const step = this.range.from + cell * this.cellSteps;
      const mark = marks.find(([{ from, to }]) => from < step + this.cellSteps && step < to);

      pen.fillStyle = colours.get(mark?.[1] ?? "meter");
      pen.globalAlpha = sum || mark ? FAINTEST_CELL + (1 - FAINTEST_CELL) * sum / highest : 0;
      pen.fillRect(x(column), y(row + 1), x(column + 1) - x(column), y(row) - y(row + 1));
    });
  }
}
