// The timeline: which part of the time is in sight, and the choice of a stretch by pointer and by keys.
/* global HeatMap, Lanes, STATE_ORDER, byId, clamp, element, followWithTooltip, formatDuration, joinFacts, swatch */
/* exported Timeline */
"use strict";

const TICK_SPACING = 90;
const LONGEST_FINE_STEP = 2e6;
const SHORTEST_DRAG = 3;
const EDGE_REACH = 4;
const KEY_STEPS_IN_RANGE = 50;

class Timeline {
  constructor(profile, address) {
    Object.assign(this, { address, plot: byId("plot"), picksOther: false, drag: null, heatMap: null });
    this.lanes = new Lanes(profile, (changes) => address.go(changes));
    this.plot.addEventListener("pointerdown", (event) => this.startDrag(event));
    this.plot.addEventListener("pointermove", (event) => this.continueDrag(event));
    this.plot.addEventListener("pointerup", (event) => this.endDrag(event));
    this.plot.addEventListener("pointercancel", () => this.cancelDrag());
    this.plot.addEventListener("keydown", (event) => this.press(event));
    followWithTooltip(this.plot, (event) => !this.drag && event.target.tagName === "CANVAS" && this.describePlace(event));
    byId("heat").addEventListener("change", () => address.go({ heat: byId("heat").checked ? 1 : null }));
    byId("zoom-time").addEventListener("click", () => address.go({ range: address.state.time }));
    byId("whole-time").addEventListener("click", () => address.go({ range: null }));
    byId("clear-time").addEventListener("click", () => this.clear());
    byId("against-rest").addEventListener("click", () => address.go({ against: this.isAgainstRest ? null : "rest" }));
    byId("against-other").addEventListener("click", () => this.toggleOther());
  }

  // Draws the activity of the scope's samples.
  show(scope, state) {
    const { clock } = scope;

    this.scope = scope;
    byId("timeline").hidden = !clock;
    if (!clock) {
      return;
    }
    this.range = clock.read(state.range) ?? clock.whole;
    const reason = clock.step > LONGEST_FINE_STEP ? " keep the file small; export with --time for shorter ones" : "";
    const obstacle = HeatMap.obstacle(clock, this.range);
    this.heatMap = state.heat && !obstacle ? new HeatMap(scope, this.range) : null;
    Object.assign(byId("heat"), { checked: Boolean(this.heatMap), disabled: Boolean(obstacle) });
    byId("heat").parentNode.title = obstacle || "A column for each second";
    byId("whole-time").disabled = this.range === clock.whole;
    this.plot.classList.toggle("folded", Boolean(this.heatMap));
    this.lanes.show(scope);
    byId("resolution").textContent = joinFacts(`Steps of ${formatDuration(clock.step)}${reason}`,
      !clock.isOfOneHost && "each host from its own start");
    byId("states").replaceChildren(...STATE_ORDER.filter((name) => this.lanes.states.includes(name))
      .map((name) => element("span", "", swatch(name === "running" ? "meter" : name), name)));
    if (!this.heatMap) {
      this.lanes.draw(this.range);
    }
    this.showAxis(this.heatMap?.range ?? this.range, this.heatMap ? this.heatMap.rows * this.heatMap.cellSteps : 1);
  }

  // Ticks are a round time apart, and at least leastSteps.
  showAxis({ from, to }, leastSteps) {
    const { clock } = this.scope;
    const least = Math.max((to - from) * TICK_SPACING / (byId("axis").clientWidth || 1), leastSteps) * clock.step;
    const power = 10 ** Math.floor(Math.log10(least));
    const distance = [1, 2, 5, 10, 20].map((factor) => factor * power / clock.step)
      .find((steps) => steps * clock.step >= least && Number.isInteger(steps));
    const ticks = [];

    for (let step = Math.ceil(from / distance) * distance; step < to; step += distance) {
      ticks.push(element("span", "", `${clock.seconds(step)} s`));
      ticks.at(-1).style.left = `${100 * (step - from) / (to - from)}%`;
    }
    byId("axis").replaceChildren(...ticks);
  }

  // others are the stretches that the chosen one is set against, if any.
  showChoice(stretch, others, isAgainstRest) {
    const other = isAgainstRest ? null : others[0];
    const marks = [[stretch, "accent"], [other, "good"]].filter(([one]) => one);
    const share = (step) => `${100 * clamp((step - this.range.from) / (this.range.to - this.range.from), 0, 1)}%`;

    Object.assign(this, { stretch, isAgainstRest, other });
    if (!this.scope.clock) {
      return;
    }
    this.heatMap?.draw(marks);
    byId("marks").replaceChildren(...marks.map(([{ from, to }, colour]) => {
      const mark = element("div");
      Object.assign(mark.style, { left: share(from), right: `calc(100% - ${share(to)})`, color: `var(--${colour})` });
      return mark;
    }));
    this.describeChoice();
  }

  describeChoice() {
    const { stretch, scope: { clock, event } } = this;

    byId("stretch-actions").hidden = !stretch;
    byId("against-rest").setAttribute("aria-pressed", this.isAgainstRest);
    byId("against-other").setAttribute("aria-pressed", Boolean(this.other) || this.picksOther);
    byId("time-argument").textContent = stretch && clock.isOfOneHost ? `--time ${clock.argument([stretch], event)}` : "";
    byId("time-of-day").textContent = stretch ? clock.timeOfDay(stretch) : "";
    byId("stretch").textContent = !stretch ? "Drag to select a stretch of time" :
      this.picksOther ? "Now select the stretch to set it against" : clock.describe(stretch);
  }

  describePlace(event) {
    const { stretch, figures, name } = this.heatMap?.cellAt(event) ??
      this.lanes.barAt(event.target, this.stretchAt(event).from);
    return [joinFacts(this.scope.clock.describe(stretch), figures || "no samples"), name];
  }

  clear() {
    this.picksOther = false;
    this.address.go({ time: null, against: null });
  }

  toggleOther() {
    this.picksOther = !this.picksOther && !this.other;
    this.address.go({ against: null });
    this.describeChoice();
    this.plot.focus();
  }

  // The step under the pointer, or the heat map's cell.
  stretchAt(event) {
    const { left, width } = byId("axis").getBoundingClientRect();
    const { from, to } = this.range;
    const step = clamp(from + Math.floor((event.clientX - left) / width * (to - from)), from, to - 1);

    return this.heatMap?.stretchAt(event) ?? { from: step, to: step + 1 };
  }

  // If the pointer is on one edge of the selection: the step at its other end, which a drag then keeps.
  stepOpposite({ clientX, shiftKey }) {
    const { stretch, range } = this;
    const { left, width } = byId("axis").getBoundingClientRect();
    const isAt = (step) => range.from < step && step < range.to &&
      Math.abs(left + (step - range.from) / (range.to - range.from) * width - clientX) <= EDGE_REACH;

    if (!stretch || this.heatMap || this.picksOther || shiftKey) {
      return null;
    }
    return isAt(stretch.to) ? { from: stretch.from, to: stretch.from + 1 } :
      isAt(stretch.from) ? { from: stretch.to - 1, to: stretch.to } : null;
  }

  startDrag(event) {
    if (event.target.tagName === "CANVAS" && !event.button) {
      const key = this.stretch && (this.picksOther || event.shiftKey) ? "against" : "time";
      const anchor = this.stepOpposite(event) ?? this.stretchAt(event);

      this.drag = { key, anchor, x: event.clientX, changes: null, isShown: true };
      this.plot.setPointerCapture(event.pointerId);
    }
  }

  draggedChanges(event) {
    const { key, anchor } = this.drag;
    const { from, to } = this.stretchAt(event);
    return { [key]: this.scope.clock.write({ from: Math.min(from, anchor.from), to: Math.max(to, anchor.to) }) };
  }

  // The figures follow the pointer, once for each picture that the browser draws.
  continueDrag(event) {
    const { drag } = this;

    this.plot.classList.toggle("on-edge", !drag && Boolean(this.stepOpposite(event)));
    if (!drag || (!drag.changes && !this.heatMap && Math.abs(event.clientX - drag.x) < SHORTEST_DRAG)) {
      return;
    }
    drag.changes = this.draggedChanges(event);
    if (drag.isShown) {
      drag.isShown = false;
      requestAnimationFrame(() => {
        drag.isShown = true;
        if (this.drag === drag) {
          this.address.preview(drag.changes);
        }
      });
    }
  }

  // A click selects a cell of the heat map, and elsewhere clears the selection.
  endDrag(event) {
    if (this.drag) {
      const changes = this.drag.changes || this.heatMap ? this.draggedChanges(event) : { time: null, against: null };
      this.drag = null;
      this.picksOther = false;
      this.address.go(changes);
      this.describeChoice();
    }
  }

  cancelDrag() {
    this.drag = null;
    this.address.preview({});
  }

  // Moves the stretch that is being chosen, or only its end. The first key selects the start of what is in sight,
  // and a zoomed timeline follows a stretch that leaves it.
  shift(direction, movesOnlyEnd) {
    const { clock } = this.scope;
    const { range } = this;
    const isOther = this.picksOther || this.other;
    const stretch = isOther ? this.other : this.stretch;
    const unit = Math.ceil((range.to - range.from) / KEY_STEPS_IN_RANGE);
    const { from, to } = stretch ?? { from: range.from, to: range.from + unit };
    const least = movesOnlyEnd ? from + 1 - to : clock.whole.from - from;
    const distance = stretch ? clamp(direction * unit, least, clock.whole.to - to) : 0;
    const moved = { from: movesOnlyEnd ? from : from + distance, to: to + distance };
    const pan = Math.max(moved.to - range.to, 0) || Math.min(moved.from - range.from, 0);

    this.picksOther = false;
    this.address.go({ [isOther ? "against" : "time"]: clock.write(moved),
      ...pan ? { range: clock.write({ from: range.from + pan, to: range.to + pan }) } : {} }, "time");
  }

  press(event) {
    const action = {
      ArrowLeft: () => this.shift(-1, event.shiftKey),
      ArrowRight: () => this.shift(1, event.shiftKey),
      "+": () => byId("zoom-time").click(),
      "-": () => byId("whole-time").click(),
    }[event.key];

    if (action && !event.ctrlKey && !event.metaKey && !event.altKey) {
      event.preventDefault();
      action();
    }
  }
}
