// A run: one schedule of the data, with what the views need to know about its steps and buffers.

// For each generator: a title, a family, which has a colour and a mark, and how it works.
const GENERATORS = new Map([
  ["convolution", ["Convolution", "product", "computed directly, in tiles of registers"]],
  ["winograd", ["Convolution", "product", "Winograd's method, which needs fewer products"]],
  ["dot", ["Matrix product", "product", "computed in tiles of registers"]],
  ["sparse", ["Pruned layer", "product", "multiplies only by the weights that are not zero"]],
  ["planar", ["Convolution", "product", "has few channels, so its vectors run along the lines"]],
  ["banded", ["Matrix product", "product", "multiplies only by the band that is not zero"]],
  ["blis", ["Matrix product", "product", "handed to BLIS"]],
  ["depthwise", ["Depthwise convolution", "window", "a window over each channel by itself"]],
  ["pool", ["Pooling", "window", "a window over each channel by itself"]],
  ["band", ["Band", "band", "its layers run in turn, a row at a time"]],
  ["rows", ["Row reduction", "plain", "reduces each row and uses the result, as softmax does"]],
  ["update", ["Update", "plain", "changes a part of a tensor in place"]],
  ["scatter", ["Scatter", "plain", "changes chosen elements in place"]],
  ["scan", ["Scan", "plain", "a running total along an axis"]],
  ["fft", ["Fourier transform", "plain", "all its stages, for a few signals at a time"]],
  ["sort", ["Sort", "plain", "finds the order of each row"]],
]);

// Any other kernel is named after the first of these ops that it has.
const LEADING_OPS = [
  ["convolution", "Convolution", "product"],
  ["dot", "Matrix product", "product"],
  ["reduce_window", "Pooling", "window"],
  ["reduce", "Reduction", "plain"],
  ["gather", "Gather", "plain"],
  ["pad", "Padding", "plain"],
];
const MOVEMENTS = new Set(
  ["broadcast", "reshape", "transpose", "slice", "dynamic_slice", "reverse", "concatenate"]);

function describeKernel(kernel) {
  const leading = LEADING_OPS.find(([op]) => kernel.ops.includes(op));
  const onlyMoves = kernel.ops.every((op) => MOVEMENTS.has(op));
  const onlyFills = kernel.reads?.length === 0;
  const [title, family, method] =
    GENERATORS.get(kernel.generator) ??
    leading?.slice(1) ??
    (onlyMoves ? [onlyFills ? "Fill" : "Rearrangement", "move"] : ["Elementwise", "plain"]);
  // A product's or a window's own node comes first. Any other kernel is named after its result.
  const name = kernel.nodes.at(family === "product" || family === "window" ? 0 : -1) ?? "";
  Object.assign(kernel, { title, family, name });
  kernel.method = kernel.generator === "loop" ? "plain loops over the result" : method;
  if (!kernel.stages) return;
  kernel.stages.forEach(describeKernel);
  kernel.title = `Band of ${plural(kernel.stages.length, "layer")}`;
  kernel.nodes = [...new Set(kernel.stages.flatMap((stage) => stage.nodes))];
  kernel.name = kernel.stages.at(-1)?.name ?? kernel.name;
}

function loopTitle(loop) {
  if (loop.rounds) return `Loop of ${plural(loop.rounds, "round")}`;
  if (loop.most_rounds) return `Loop of up to ${plural(loop.most_rounds, "round")}`;
  return "Loop, as long as the data says";
}

// With run-time sizes, a run takes or gives the tensors, and after them the shape of each.
function edgeTensor(tensors, index) {
  if (index < tensors.length) return tensors[index];
  const { name, shape } = tensors[index - tensors.length];
  return { name: `shape of ${name}`, type: "int64", shape: [shape.length] };
}

function describeStep(step, signature) {
  const describe = (title, family, name = step.nodes[0] ?? "") =>
    Object.assign(step, { title, family, name });
  switch (step.kind) {
    case "kernel":
      return describeKernel(step);
    case "input":
    case "output":
      step.tensor = edgeTensor(signature[`${step.kind}s`], step.index);
      return describe(step.kind === "input" ? "Input" : "Output", "edge", step.tensor.name);
    case "copy":
      return describe(step.reads[0].place === "weights" ? "Constant" : "Copy", "move");
    case "loop":
      return describe(loopTitle(step), "control");
    case "if":
      return describe(`Branch, in case ${step.case}`, "control");
    case "check":
      return describe("Check", "control");
    default:
      return describe(step.kind === "else" ? "Otherwise" : "End", "control");
  }
}

// Gives each step its block, and how often a run takes it. An unknown loop counts once.
function nestSteps(steps) {
  let block = null;
  for (const step of steps) {
    if (step.kind === "end") {
      step.opener = block;
      block = block.block;
    }
    step.block = block;
    step.runs = block ? block.runs * (block.rounds ?? block.most_rounds ?? 1) : 1;
    step.runsVary = Boolean(block && (block.runsVary || !block.rounds));
    if (step.kind === "loop" || step.kind === "if") block = step;
  }
}

function linkSteps(steps, buffers) {
  for (const step of steps) {
    step.sources = [...new Set(step.reads.flatMap((read) => read.from))].map((id) => steps[id]);
    for (const source of step.sources) source.readers.push(step);
    for (const read of step.reads) buffers[read.buffer]?.readers.push(step);
    buffers[step.writes?.buffer]?.writers.push(step);
  }
}

const hasRings = (step) => step.stages?.length > 1;

// What the buffer holds at that step. Work in place puts one tensor after another in it.
function contentOf(buffer, at) {
  if (buffer.kind === "state") {
    const variable = report.variables[buffer.variable];
    return variable ? { label: shapeText(variable), name: variable.name } : { label: "tfcc's own state" };
  }
  if (buffer.kind === "scratch") {
    const { owner } = buffer;
    return hasRings(owner) ? { label: "rings of rows", type: owner.stages[0].type } : { label: "scratch" };
  }
  const writer = buffer.writers.findLast((step) => step.id <= at) ?? buffer.writers[0];
  const whole = [writer?.writes, ...buffer.readers.flatMap((step) => step.reads)]
    .find((use) => use?.buffer === buffer.id && use.bytes === buffer.bytes);
  const name = writer?.nodes.at(-1) ?? writer?.name;
  return { label: whole ? shapeText(whole) : "concatenation", type: writer?.writes.type, name, writer };
}

// By step. A band's result may lie over its input, and shared bytes count once.
function bytesInUse(steps, buffers) {
  const beginning = groupBy(buffers, (buffer) => buffer.first_step);
  let live = [];
  return steps.map((step) => {
    live = live.filter((buffer) => buffer.last_step >= step.id).concat(beginning.get(step.id) ?? []);
    live.sort((a, b) => a.offset - b.offset);
    let total = 0, top = 0;
    for (const { offset, bytes } of live) {
      total += Math.max(offset + bytes - Math.max(offset, top), 0);
      top = Math.max(top, offset + bytes);
    }
    return total;
  });
}

// A band may write its result over the rows of an operand that it has finished with.
function markOverlap(band, buffers) {
  const result = buffers[band.writes.buffer];
  for (const operand of band.reads.map((read) => buffers[read.buffer]))
    if (operand && result && operand !== result && operand.offset < result.offset + result.bytes &&
        result.offset < operand.offset + operand.bytes)
      result.fillsSlowly = operand.drainsSlowly = true;
}

function studyRun(schedule) {
  const signature = report.signatures[schedule.signature];
  const steps = schedule.steps.map((step, id) =>
    ({ nodes: [], ...step, id, readers: [], layerErrors: [] }));
  const buffers = schedule.buffers.map((buffer, id) => ({ ...buffer, id, readers: [], writers: [] }));
  for (const step of steps) describeStep(step, signature);
  nestSteps(steps);
  linkSteps(steps, buffers);

  for (const step of steps) if (step.stages) markOverlap(step, buffers);
  for (const buffer of buffers) {
    if (buffer.kind === "scratch") buffer.owner = steps[buffer.first_step];
    const isEdge = [...buffer.writers, ...buffer.readers].some((step) => step.tensor);
    buffer.look = buffer.kind === "tensor" && isEdge ? "edge" : buffer.kind;
  }

  const operations = sum(steps, (step) => step.estimated_operations * step.runs) || 1;
  for (const step of steps)
    for (const part of [step, ...(step.stages ?? [])])
      part.share = ((part.estimated_operations ?? 0) * step.runs) / operations;

  const kernels = steps.filter((step) => step.kind === "kernel");
  const filled = buffers.filter((buffer) => buffer.bytes > 0);
  return {
    schedule, signature, steps, kernels, buffers, filled,
    inUse: bytesInUse(steps, filled),
    peak: steps[schedule.peak_step],
    largestShare: most(steps, (step) => step.share),
    multiplyAdds: sum(kernels, (step) => step.multiply_adds * step.runs),
  };
}

const liveAt = (run, step) =>
  run.filled.filter((buffer) => buffer.first_step <= step.id && step.id <= buffer.last_step);

// Each family has a shape of its own, so that none depends on its colour.
const MARKS = {
  product: "M-5-5h10v10h-10z",
  window: "M0-6.5L6.5 0L0 6.5L-6.5 0z",
  plain: "M-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0",
  band: "M-6-6h12v3h-12zM-6-1.5h12v3h-12zM-6 3h12v3h-12z",
  move: "M-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0",
  edge: "M-6.5-5h13L0 6z",
  control: "M-3-5h6l3 5l-3 5h-6l-3-5z",
};

const markOf = (step, attributes = {}) =>
  svg(`path.mark.${step.family}`, { d: MARKS[step.family], ...attributes });
const iconOf = (step) => svg("svg.icon", { viewBox: "-8 -8 16 16", "aria-hidden": true }, markOf(step));

const stepLink = (step, select) =>
  html("button.link", { type: "button", click: () => select(step), title: step.title },
    `step\u00a0${step.id}`);
