// All that is known about the selected step.

function stepLinks(steps, select) {
  const MOST = 8;
  return [
    separated(steps.slice(0, MOST).map((step) => stepLink(step, select)), ", "),
    steps.length > MOST && ` and ${steps.length - MOST} more`,
  ];
}

function stateName(run, use) {
  const buffer = run.buffers[use.buffer];
  return buffer?.kind === "state" && ["the state ", modelName(report.variables[buffer.variable].name)];
}

function readLine(run, step, read, select) {
  const sources = read.from.map((id) => run.steps[id]);
  const earlier = sources.filter((source) => source.id < step.id);
  const carried = sources.filter((source) => source.id >= step.id);
  return html("li", {}, code(shapeText(read)),
    earlier.length > 0 ? [" from ", stepLinks(earlier, select)] : stateName(run, read) && [" from ", stateName(run, read)],
    carried.length > 0 && [", then ", stepLinks(carried, select), " of the round before"]);
}

function writeLine(run, step, select) {
  const write = step.writes;
  const isInPlace = write.place === "arena" && step.reads.some((read) => read.buffer === write.buffer);
  const isPart = write.bytes < run.buffers[write.buffer]?.bytes;
  const place = stateName(run, write) ||
    (write.place === "arena" ? "the arena" : `the caller's ${write.place}`);
  return [
    code(shapeText(step.tensor ?? write)), `, ${size(write.bytes)}`, isInPlace && ", in place",
    isPart && ", as part of a concatenation", " in ", place,
    step.readers.length > 0 && [", for ", stepLinks(step.readers, select)],
  ];
}

function costLine(step) {
  return present([
    step.multiply_adds > 0 && plural(step.multiply_adds, "multiply-add"),
    step.weight_bytes > 0 && `${size(step.weight_bytes)} of weights`,
    step.estimated_bytes > 0 && `≈\u00a0${size(step.estimated_bytes)} of traffic`,
  ]).join(", ");
}

function runsLine(step) {
  if (!step.block) return "";
  if (!step.runsVary) return `${plural(step.runs, "time")} in a run`;
  return `as often as the data says; counted here as ${plural(step.runs, "time")}`;
}

function codeLine(run, step) {
  const others = run.kernels.filter((other) => other.function === step.function).length - 1;
  return [
    code(step.function), others > 0 && `, shared with ${plural(others, "other step")}`,
    step.is_threaded && ", split among threads",
  ];
}

function showDetails(run, step, select) {
  const fact = (label, ...content) =>
    present(content).length > 0 && [html("dt", {}, label), html("dd", {}, content)];
  const list = (items) => items.length > 0 && html("ul", {}, items);
  const reads = step.reads.filter((read) => read.place !== "weights");
  const isPlainKernel = step.kind === "kernel" && !step.stages;
  const panel = byId("details");
  fill(panel,
    html("div.heading", {}, iconOf(step), html("h2", {}, `Step ${step.id}: ${step.title}`),
      button("Close", () => panel.classList.remove("open"), { class: "close" })),
    html("dl", {},
      fact("Name", step.tensor && modelName(step.name)),
      fact("Cost", costLine(step), step.block && costLine(step) && ", each time"),
      fact("Runs", runsLine(step)),
      fact("Fails with", step.error_code && `status ${step.error_code}, unless what it reads is true`),
      fact("Reads", list(reads.map((read) => readLine(run, step, read, select)))),
      fact(step.kind === "input" ? "Holds" : "Writes", step.writes && writeLine(run, step, select)),
      fact("Arena", report.arena_bytes > 0 && `${size(run.inUse[step.id])} in use`,
        report.arena_bytes > 0 && step === run.peak && ", the peak"),
      fact("Error", list(step.layerErrors.map((layer) =>
        html("li", {}, `signal to noise ${decibels(layer.snr_db)} after `, modelName(layer.name))))),
      fact("Generator", step.generator && [code(step.generator), step.method && `: ${step.method}`]),
      fact("Shapes", isPlainKernel && step.description.includes("*") && code(step.description)),
      fact("Fused ops", isPlainKernel && step.ops.join(", ")),
      fact("Function", step.function && codeLine(run, step)),
      fact("Nodes", list(step.nodes.map((name) => html("li", {}, wrappedName(name)))))));
  panel.scrollTop = 0;
}
