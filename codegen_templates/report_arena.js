// The arena over time: steps run to the right, and addresses upward.

const LOOKS = { tensor: "Tensor", edge: "Input or output", scratch: "Kernel's scratch", state: "State" };
const ZOOMED_STEPS = 32, MOST_UNZOOMED_STEPS = 1000;

const swatchOf = (look) =>
  svg("svg.swatch", { "aria-hidden": true }, svg(`rect.buffer.${look}`, { x: 0.5, y: 0.5, width: 17, height: 12 }));

// Multiples of the first spacing that gives no more than so many.
function ticks(low, high, mostTicks, spacings) {
  let spacing = 1;
  for (let i = 0; (high - low) / spacing > mostTicks; i++) spacing = spacings(i);
  const values = [];
  for (let value = Math.ceil(low / spacing) * spacing; value <= high; value += spacing) values.push(value);
  return values;
}

class ArenaChart {
  constructor(run, select) {
    Object.assign(this, { run, select, root: byId("arena"), letters: peakLetters(run) });
    byId("arena-view").hidden = run.filled.length === 0;
    byId("zoom-label").hidden = run.steps.length <= 2 * ZOOMED_STEPS;
    byId("zoom").checked = run.steps.length > MOST_UNZOOMED_STEPS;
    byId("zoom").onchange = () => this.draw();
    fill(byId("arena-legend"), Object.entries(LOOKS).map(([look, label]) =>
      run.filled.some((buffer) => buffer.look === look) && html("li", {}, swatchOf(look), label)));
    this.root.setAttribute("aria-valuemax", run.steps.length - 1);
    this.root.onkeydown = (event) => this.move(event);
    this.root.onclick = (event) => this.pick(event);
  }

  measure() {
    const count = this.run.steps.length, width = this.root.clientWidth;
    const span = byId("zoom").checked ? ZOOMED_STEPS : count;
    const keepsView = span === this.span && this.first <= this.selected.id && this.selected.id < this.first + span;
    if (!keepsView) this.first = clamp(this.selected.id - span / 2, 0, count - span);
    Object.assign(this, { width, span, left: 62, right: width - 1, top: 26, bottom: 270, floor: 340 });
    this.pitch = (this.right - this.left) / span;
  }

  x(step) {
    return this.left + clamp(step - this.first, 0, this.span) * this.pitch;
  }

  y(bytes) {
    return this.bottom - (bytes / report.arena_bytes) * (this.bottom - this.top);
  }

  axes() {
    const label = (text, x, y, anchor) => svg("text", { x, y, "text-anchor": anchor }, text);
    const level = (bytes) => [
      svg("path.grid", { d: `M${this.left} ${this.y(bytes)}H${this.right}` }),
      label(size(bytes), this.left - 8, this.y(bytes) + 4, "end"),
    ];
    const levels = ticks(0, 0.92 * report.arena_bytes, 5, (i) => 2 ** i);
    const steps = ticks(this.first, this.first + this.span - 1, Math.max(this.right - this.left, 40) / 40,
      (i) => [1, 2, 5][i % 3] * 10 ** Math.floor(i / 3));
    return [
      [...levels, report.arena_bytes].map(level),
      label("in use", this.left - 8, this.floor - 14, "end"),
      label("step", this.left - 8, this.floor + 17, "end"),
      steps.map((step) => label(step, this.x(step + 0.5), this.floor + 17, "middle")),
    ];
  }

  // Where a band's result takes over its input's memory, row by row, their sides slant.
  box(buffer) {
    const first = buffer.first_step, end = buffer.last_step + 1, gap = this.pitch > 8 ? 1 : 0;
    if (this.x(first) === this.x(end)) return null;
    const top = this.y(buffer.offset + buffer.bytes), bottom = Math.max(this.y(buffer.offset), top + 1);
    const topLeft = this.x(buffer.fillsSlowly ? first + 1 : first) + gap, topRight = this.x(end) - gap;
    const bottomRight = this.x(buffer.drainsSlowly ? end - 1 : end) - gap;
    const d = `M${this.x(first) + gap} ${bottom}L${topLeft} ${top}H${topRight}L${bottomRight} ${bottom}z`;

    const content = contentOf(buffer, this.selected.id);
    const isUsed = buffer.owner === this.selected ||
      buffer.readers.includes(this.selected) || buffer.writers.includes(this.selected);
    const tip = svg("title", {}, present([
      content.name, content.label, `${plural(buffer.bytes, "byte")} at offset ${exact(buffer.offset)}`,
      `steps ${first} to ${buffer.last_step}`,
    ]).join("\n"));
    const meetsLetter = this.letters.has(buffer) && bottom - top < 54;
    const room = (meetsLetter ? this.x(this.run.peak.id + 0.5) - 8 : topRight) - topLeft - 6;
    const lines = present([bottom - top > 34 && content.label, bottom - top > 17 && size(buffer.bytes)])
      .filter((text) => text.length * 6.4 < room);
    return {
      shape: svg(`path.buffer.${buffer.look}${isUsed ? ".chosen" : ""}${gap ? "" : ".narrow"}`, { d }, tip),
      labels: lines.map((text, i) => svg("text.label", { x: topLeft + 5, y: top + 14 + 14 * i }, text)),
    };
  }

  letter(buffer, letter) {
    const { peak } = this.run, bottom = this.y(buffer.offset), top = this.y(buffer.offset + buffer.bytes);
    const drains = buffer.drainsSlowly && buffer.last_step === peak.id;
    const fills = buffer.fillsSlowly && buffer.first_step === peak.id;
    const x = this.x(peak.id + (drains ? 0 : fills ? 0.8 : 0.5));
    const y = drains ? (top + bottom) / 2 : Math.max((top + bottom) / 2, bottom - 13);
    return bottom - top >= 14 && svg("g.letter", { transform: `translate(${x} ${y})` },
      svg("circle", { r: 8 }), svg("text", { y: 3.5 }, letter));
  }

  usage() {
    const height = this.floor - this.bottom - 22;
    let path = `M${this.left} ${this.floor}`;
    for (let step = this.first; step < this.first + this.span; step++)
      path += `V${this.floor - (height * this.run.inUse[step]) / report.arena_bytes}H${this.x(step + 1)}`;
    return svg("path.usage", { d: `${path}V${this.floor}z` });
  }

  peakMarks() {
    const { peak } = this.run, x = this.x(peak.id + 0.5);
    if (peak.id < this.first || peak.id >= this.first + this.span) return null;
    const middle = clamp(x, this.left + 44, this.right - 48);
    return [
      svg("path.peak", { d: `M${x} ${this.top - 8}V${this.top}M${x} ${this.bottom}V${this.floor}` }),
      svg("text.peak-label", { x: middle, y: this.top - 12 }, `peak, ${size(this.run.inUse[peak.id])}`),
      [...this.letters].map(([buffer, letter]) => this.letter(buffer, letter)),
    ];
  }

  draw() {
    if (this.run.filled.length === 0 || !this.selected) return;
    this.measure();
    const boxes = present(this.run.filled.map((buffer) => this.box(buffer)));
    const column = {
      x: this.x(this.selected.id), y: this.top, width: Math.max(this.pitch, 2), height: this.floor - this.top,
    };
    fill(this.root, svg("svg", { width: this.width, height: this.floor + 24, "aria-hidden": true },
      this.axes(), boxes.map((box) => box.shape), this.usage(), svg("rect.column", column),
      this.peakMarks(), boxes.map((box) => box.labels)));
  }

  show(step) {
    this.selected = step;
    this.root.setAttribute("aria-valuenow", step.id);
    this.root.setAttribute("aria-valuetext",
      `Step ${step.id}, ${step.title}, ${size(this.run.inUse[step.id])} in use`);
    this.draw();
  }

  choose(id) {
    this.select(this.run.steps[clamp(id, 0, this.run.steps.length - 1)]);
  }

  pick(event) {
    const x = event.clientX - this.root.getBoundingClientRect().left;
    if (x >= this.left) this.choose(this.first + Math.floor((x - this.left) / this.pitch));
  }

  move(event) {
    const at = this.selected.id;
    const next = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: Infinity }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    this.choose(next);
  }
}
