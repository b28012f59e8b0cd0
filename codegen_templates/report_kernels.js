// The table of kernels, to sort and to search. A row is a group of steps: one, or all that share code.

const FIRST_TABLE_ROWS = 15, MORE_TABLE_ROWS = 200;

const perRun = (member) => (steps) => sum(steps, (step) => step[member] * step.runs);
const shareOf = (steps) => sum(steps, (step) => step.share);
const generatorOf = ([step]) => step.generator ?? "copy";

const ARITHMETIC_COLUMN = { label: "≈ Arithmetic", value: shareOf };
const COLUMNS = [
  { label: "Step", ascends: true, value: (steps) => steps[0].id },
  { label: "Kernel", ascends: true, isText: true, value: ([step]) => `${step.title} ${step.name}` },
  ARITHMETIC_COLUMN,
  { label: "Multiply-adds", value: perRun("multiply_adds"), format: amount },
  ...(report.signatures[0].estimated_cycles === null ? []
    : [{ label: "≈ Cycles", value: perRun("estimated_cycles"), format: amount }]),
  { label: "Weights", value: (steps) => sum(steps, (step) => step.weight_bytes), format: size },
  { label: "≈ Traffic", value: perRun("estimated_bytes"), format: size },
  { label: "Generator", ascends: true, isText: true, value: generatorOf },
];

function searchText(kernel) {
  const words = [kernel.title, kernel.function, kernel.description, kernel.ops, kernel.nodes];
  return present([words, shapeText(kernel.writes ?? kernel)]).join(" ").toLowerCase();
}

function kernelCell(kernel, remark) {
  const { shape } = kernel.writes ?? kernel;
  return [
    html("span.line", {}, iconOf(kernel), html("span.title", {}, kernel.title),
      remark && html("span.tag", {}, remark), shape.length > 0 && code(`[${shape}]`)),
    html("span.line.second", {}, clippedName(kernel.name),
      kernel.nodes.length > 1 && html("span.muted", {}, `+${kernel.nodes.length - 1}`)),
  ];
}

class KernelTable {
  constructor(run, select) {
    const steps = run.steps.filter((step) => step.kind === "kernel" || step.kind === "copy");
    const column = ARITHMETIC_COLUMN;
    Object.assign(this, { steps, select, column, ascends: false, limit: FIRST_TABLE_ROWS });
    this.texts = new Map(steps.flatMap((step) => [step, ...(step.stages ?? [])])
      .map((kernel) => [kernel, searchText(kernel)]));
    const saved = steps.length - this.merge(steps).length;
    byId("merge-label").hidden = saved === 0;
    Object.assign(byId("merge"), { checked: saved > FIRST_TABLE_ROWS, onchange: () => this.draw() });
    byId("search").oninput = () => this.draw();
    byId("more").onclick = () => {
      this.limit += MORE_TABLE_ROWS;
      this.draw();
    };
    this.draw();
  }

  merge(steps) {
    return [...groupBy(steps, (step) => step.function ?? step).values()];
  }

  matches(kernel) {
    return this.words.every((word) => this.texts.get(kernel).includes(word));
  }

  findGroups() {
    this.words = byId("search").value.toLowerCase().split(/\s+/);
    const found = this.steps.filter((step) =>
      this.matches(step) || step.stages?.some((stage) => this.matches(stage)));
    const groups = byId("merge").checked ? this.merge(found) : found.map((step) => [step]);
    const keys = new Map(groups.map((group) => [group, this.column.value(group)]));
    const order = (a, b) => (this.column.isText ? a.localeCompare(b, "en", { numeric: true }) : a - b);
    return groups.sort((a, b) => (this.ascends ? 1 : -1) * order(keys.get(a), keys.get(b)));
  }

  header(column, index) {
    const isSorted = column === this.column;
    const sort = () => {
      this.ascends = isSorted ? !this.ascends : Boolean(column.ascends);
      this.column = column;
      this.draw();
      byId(`sort-${index}`).focus();
    };
    return html(column.isText ? "th.text" : "th",
      { scope: "col", "aria-sort": isSorted && (this.ascends ? "ascending" : "descending") },
      button(column.label, sort, { id: `sort-${index}` }));
  }

  row(spec, first, kernel, remark, group) {
    const figure = (column) => {
      const value = column.value(group);
      return html("td", { title: value > 0 && exact(value) }, value > 0 && column.format(value));
    };
    return html(spec, {},
      html("td", {}, first),
      html("td.text.wide", {}, kernelCell(kernel, remark)),
      html("td", {}, shareBar(shareOf(group), this.largestShare)),
      COLUMNS.filter((column) => column.format).map(figure),
      html("td.text", {}, code(generatorOf(group))));
  }

  body(group) {
    const [step] = group, runs = sum(group, (member) => member.runs);
    const stageRow = (stage, index) => this.matches(stage) &&
      this.row("tr.stage-row", "", stage, "",
        group.map((member) => ({ ...member.stages[index], runs: member.runs })));
    const number = html("button.link", { type: "button", "aria-label": `Select step ${step.id}` }, step.id);
    return html("tbody", { click: () => this.select(step) },
      this.row("tr", number, step, runs > 1 && `× ${exact(runs)}`, group), step.stages?.map(stageRow));
  }

  // The selected step's row is there even if it lies beyond the limit.
  draw() {
    const groups = this.findGroups();
    this.shown = groups.filter((group, i) => i < this.limit || group.includes(this.selected));
    this.largestShare = most(groups, shareOf);
    this.bodies = this.shown.map((group) => this.body(group));
    fill(byId("kernels"),
      html("thead", {}, html("tr", {}, COLUMNS.map((column, i) => this.header(column, i)))), this.bodies);
    byId("more").hidden = this.shown.length === groups.length;
    fill(byId("kernel-count"),
      groups.length > 0 ? `${exact(this.shown.length)} of ${plural(groups.length, "row")}`
        : this.steps.length > 0 ? "No kernel matches." : "The run has no kernels.");
    this.highlight();
  }

  highlight() {
    this.shown.forEach((group, i) =>
      this.bodies[i].setAttribute("aria-current", group.includes(this.selected)));
  }

  show(step) {
    this.selected = step;
    if (this.shown.some((group) => group.includes(step))) this.highlight();
    else this.draw();
  }
}
