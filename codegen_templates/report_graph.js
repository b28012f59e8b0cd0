// The graph: a row for each step, in the order of a run. Layers that repeat are drawn once.

const FEWEST_STEPS_TO_FOLD = 30, LONGEST_PERIOD = 100, FEWEST_FOLDED = 6, PAGE_ROWS = 600;

// Two steps with the same key do the same kind and amount of work.
function repeatKey(step) {
  if (step.kind !== "kernel" && step.kind !== "copy") return step.id;
  const work = (kernel) =>
    [kernel.generator, kernel.multiply_adds, kernel.ops?.filter((op) => op !== "reshape")];
  return `${[step, ...(step.stages ?? [])].map(work)} ${step.writes.type} ${step.writes.bytes}`;
}

// Stretches where the same steps come again and again, as {first, period, times}.
function findRepeats(steps) {
  const keys = steps.map(repeatKey);
  const repeats = [];
  for (let first = 0; first < steps.length && steps.length >= FEWEST_STEPS_TO_FOLD; first++) {
    let best = null, hidden = FEWEST_FOLDED - 1;
    for (let period = 1; period <= LONGEST_PERIOD; period++) {
      let end = first + period;
      while (end < steps.length && keys[end] === keys[end - period]) end++;
      const times = Math.floor((end - first) / period);
      if ((times - 1) * period <= hidden) continue;
      best = { first, period, times, shown: 0, isFolded: true };
      hidden = (times - 1) * period;
    }
    if (!best) continue;
    repeats.push(best);
    first += best.period * best.times - 1;
  }
  return repeats;
}

// A band's layers are a small graph of their own.
function stageGraph(stages) {
  const LINE_HEIGHT = 19;
  const edges = stages.flatMap((stage, to) => stage.from.map((from) => ({ from, to })));
  const rails = layOutRails(stages.length, edges, { margin: 12, widest: 44, pitch: 11 });
  const { points, lines } = rails.draw(stages.map((_, row) => (row + 0.5) * LINE_HEIGHT));
  const line = (stage) =>
    html("span.stage", {}, html("span.title", {}, stage.title), code(`[${stage.shape}]`),
      html("span.muted", {}, stage.ring_rows ? `keeps ${stage.ring_rows}/${stage.rows} rows` : "result"));
  return html("span.stages", { style: `padding-left:${rails.width}px;line-height:${LINE_HEIGHT}px` },
    stages.map(line), railsImage(rails.width, lines, stages, points, 0.7));
}

function railsImage(width, lines, steps, points, scale) {
  const mark = (step, row) =>
    markOf(step, { transform: `translate(${points[row].x} ${points[row].y}) scale(${scale})` });
  return svg("svg.rails", { width, "aria-hidden": true }, lines, steps.map(mark));
}

function stateTag(run, step) {
  const holdsState = (use) => run.buffers[use?.buffer]?.kind === "state";
  const verb = holdsState(step.writes) ? "writes" : step.reads.some(holdsState) && "reads";
  return verb && html("span.tag", {}, `${verb} state`);
}

function rowContent(run, step) {
  const tensor = step.tensor ?? step.writes;
  const isBrief = step.kind !== "kernel" && !step.tensor;
  return [
    html("span.line", {},
      html("span.number", {}, step.id),
      html("span.title", {}, step.title),
      isBrief && tensor && code(shapeText(tensor)),
      stateTag(run, step),
      step.share > 0 && shareBar(step.share, run.largestShare)),
    !isBrief && html("span.line.second", {}, clippedName(step.name), code(shapeText(tensor))),
    step.stages && stageGraph(step.stages),
  ];
}

class Graph {
  constructor(run, select) {
    Object.assign(this, { run, select, page: 0, root: byId("graph"), repeatOf: new Map() });
    for (const repeat of findRepeats(run.steps))
      for (let i = 0; i < repeat.period * repeat.times; i++)
        this.repeatOf.set(run.steps[repeat.first + i], repeat);
    this.root.onkeydown = (event) => this.move(event);
    this.root.scrollTop = 0;
    this.draw();
  }

  // Which time through its repeat the step belongs to.
  timeOf(step) {
    const repeat = this.repeatOf.get(step);
    return Math.floor((step.id - repeat.first) / repeat.period);
  }

  // The step whose row stands for this one.
  standIn(step) {
    const repeat = this.repeatOf.get(step);
    if (!repeat?.isFolded) return step;
    return this.run.steps[step.id + (repeat.shown - this.timeOf(step)) * repeat.period];
  }

  visibleSteps() {
    return this.run.steps.filter((step) => step.kind !== "end" && this.standIn(step) === step);
  }

  findEdges(rowOf) {
    const edges = new Map();
    for (const step of this.run.steps)
      for (const source of step.sources) {
        const from = rowOf.get(this.standIn(source)), to = rowOf.get(this.standIn(step));
        if (from === undefined || to === undefined) continue;
        const repeat = this.repeatOf.get(step);
        const skips = repeat?.isFolded && repeat === this.repeatOf.get(source) &&
          this.timeOf(step) !== this.timeOf(source);
        const isCarried = Boolean(skips) || from >= to;
        edges.set(`${from} ${to} ${isCarried}`, { from, to, isCarried });
      }
    return [...edges.values()];
  }

  repeatHeader(repeat) {
    const { first, period, times } = repeat, steps = this.run.steps;
    const control = (label, name, change, title = null) =>
      button(label, () => {
        change();
        this.draw();
        byId(`${name}-${first}`)?.focus();
      }, { id: `${name}-${first}`, "aria-label": title, title });
    const turn = (by) => () => {
      const follows = this.repeatOf.get(this.selected) === repeat;
      repeat.shown = (repeat.shown + by + times) % times;
      if (follows) this.select(this.standIn(this.selected));
    };
    const share = sum(steps.slice(first, first + period * times), (step) => step.share);
    return html("div.heading", {},
      html("span.title", {}, `${plural(period, "step")} × ${exact(times)}`),
      html("span.muted", {}, `≈ ${percent(share)}`),
      html("span.buttons", {},
        repeat.isFolded && [
          control("‹", "previous", turn(-1), "The previous repetition"),
          html("span.figure", {}, `${repeat.shown + 1} of ${times}`),
          control("›", "next", turn(1), "The next repetition"),
        ],
        control(repeat.isFolded ? "Unfold" : "Fold", "fold", () => {
          if (this.repeatOf.get(this.selected) === repeat) repeat.shown = this.timeOf(this.selected);
          repeat.isFolded = !repeat.isFolded;
        })));
  }

  // The element of a loop, a branch or a repeat, which is made when its first row needs it.
  frameOf(owner, block) {
    if (!this.frames.has(owner)) {
      const frame = owner.period ? html("div.frame.repeat", {}, this.repeatHeader(owner))
                                 : html("div.frame");
      (block ? this.frameOf(block, block.block) : this.frames.get(null)).append(frame);
      this.frames.set(owner, frame);
    }
    return this.frames.get(owner);
  }

  addRow(step) {
    const opens = step.kind === "loop" || step.kind === "if";
    const owner = opens ? step : this.repeatOf.get(step) ?? step.block;
    const row = html("button.row", { type: "button", tabindex: -1, click: () => this.select(step) },
      rowContent(this.run, step));
    this.frameOf(owner, owner === step.block ? owner?.block : step.block).append(row);
    return row;
  }

  draw() {
    const all = this.visibleSteps(), lastPage = Math.ceil(all.length / PAGE_ROWS) - 1;
    const start = clamp(this.page, 0, lastPage) * PAGE_ROWS;
    const steps = all.slice(start, start + PAGE_ROWS), sheet = html("div.sheet");
    const turnPage = (label, step) => step && button(label, () => this.select(step), { class: "page" });
    this.frames = new Map([[null, sheet]]);
    this.rowOf = new Map(steps.map((step, row) => [step, row]));
    this.rows = steps.map((step) => this.addRow(step));
    this.edges = this.findEdges(this.rowOf);

    const rails = layOutRails(steps.length, this.edges, { margin: 18, widest: 120, pitch: 16 });
    const scrolled = this.root.scrollTop;
    sheet.style.setProperty("--rails", `${rails.width}px`);
    sheet.style.setProperty("--digits", String(this.run.steps.length).length);
    fill(this.root, turnPage("Earlier steps", all[start - 1]), sheet,
      turnPage("Later steps", all[start + PAGE_ROWS]));
    const middleOf = ({ top, height }) => top + height / 2 - sheet.getBoundingClientRect().top;
    const { points, lines } =
      rails.draw(this.rows.map((row) => middleOf(row.firstChild.getBoundingClientRect())));
    this.lines = lines;
    sheet.append(railsImage(rails.width, lines, steps, points, 1));
    this.root.scrollTop = scrolled;
    this.highlight();
  }

  highlight() {
    const chosen = this.rowOf.get(this.selected);
    this.rows.forEach((row, index) => {
      row.setAttribute("aria-current", index === chosen);
      row.tabIndex = index === (chosen ?? 0) ? 0 : -1;
    });
    this.edges.forEach(({ from, to }, index) =>
      this.lines[index].classList.toggle("chosen", from === chosen || to === chosen));
  }

  show(step, scrolls) {
    const hadFocus = this.rows.includes(document.activeElement);
    this.selected = step.opener ?? step;
    if (this.rowOf.has(this.selected)) {
      this.highlight();
    } else {
      if (this.repeatOf.has(step)) this.repeatOf.get(step).shown = this.timeOf(step);
      this.page = Math.floor(this.visibleSteps().indexOf(this.selected) / PAGE_ROWS);
      this.draw();
    }
    const row = this.rows[this.rowOf.get(this.selected)];
    if (scrolls) reveal(this.root, row);
    if (hadFocus) row.focus({ preventScroll: true });
  }

  move(event) {
    const steps = this.visibleSteps(), at = steps.indexOf(this.standIn(this.selected));
    const next = { ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: steps.length - 1 }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    this.select(steps[clamp(next, 0, steps.length - 1)]);
  }
}
