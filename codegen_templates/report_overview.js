// The head of the page: what was compiled, for what, and the totals.

function total(label, figure, remark) {
  return html("div", {}, html("dt", {}, label), html("dd.figure", {}, figure), html("dd", {}, remark));
}

function multiplyAddsRemark(run) {
  const counted = run.kernels.filter((step) => step.multiply_adds > 0);
  if (counted.some((step) => step.runsVary)) return "varies with loops and branches";
  if (report.bounds) return `at most ${exact(run.multiplyAdds)} in a run`;
  return `${exact(run.multiplyAdds)} in a run`;
}

function showTotals(run) {
  const bytes = (label, count, remark) =>
    count !== null && total(label, size(count), `${plural(count, "byte")}${remark}`);
  const functions = new Set(run.kernels.map((step) => step.function)).size;
  const cycles = run.signature.estimated_cycles;
  const bands = run.kernels.filter((step) => step.stages);
  const layers = sum(bands, (step) => step.stages.length);
  fill(byId("totals"),
    total("Multiply-adds", amount(run.multiplyAdds), multiplyAddsRemark(run)),
    cycles !== null && total("≈ Cycles", amount(cycles), "an estimate, with no wait states"),
    total("Kernels", exact(run.kernels.length),
      bands.length ? `${plural(layers, "layer")} in ${plural(bands.length, "band")}`
                   : `from ${plural(functions, "function")}`),
    bytes("Arena", report.arena_bytes, " of RAM"),
    bytes("Weights", report.weight_bytes, ""),
    bytes("Code", report.code_bytes, ""),
    bytes("Stack", report.stack_bytes, " at most"));
}

function tensorList(title, tensors) {
  const SHOWN = 4;
  const item = (tensor) =>
    html("li", {}, clippedName(tensor.name), code(shapeText(tensor)),
      html("span.muted", {}, size(tensor.bytes)));
  const rest = tensors.slice(SHOWN);
  return tensors.length > 0 && html("div", {},
    html("h2", {}, title),
    html("ul", {}, tensors.slice(0, SHOWN).map(item)),
    rest.length > 0 &&
      html("details", {}, html("summary", {}, `${exact(rest.length)} more`),
        html("ul", {}, rest.map(item))));
}

function boundList(bounds) {
  const item = (bound) =>
    html("li", {}, clippedName(bound.name), code(`${bound.min}..${bound.max}`),
      html("span.muted", {}, `from ${bound.from}; ${size(bound.arena_bytes)} of the arena`));
  return bounds.length > 0 && html("div", {},
    html("h2", {}, "Run-time sizes"), html("ul", {}, bounds.map(item)));
}

function ramLimitOption() {
  const bytes = report.options.ram_limit;
  return `--ram-limit ${bytes % 1024 === 0 ? `${bytes / 1024}K` : bytes}`;
}

function optionWords() {
  const options = report.options;
  return present([
    options.small_code && "-Os",
    options.io_in_arena && "--io-in-arena",
    options.profile && "--profile",
    options.blis && "--blis",
    options.threads !== null && `--threads ${options.threads}`,
    options.ram_limit !== null && ramLimitOption(),
    report.quantization && `--quantize ${report.quantization.mode}`,
  ]);
}

function showOverview(run) {
  const { target } = report, words = optionWords();
  document.title = `${report.model} · tfcc report`;
  fill(byId("title"), modelName(report.model));
  fill(byId("lead"),
    report.options.emit === "c"
      ? "Compiled to portable C"
      : ["Compiled for ", html("strong", {}, target.cpu), ` (${target.triple})`],
    words.length > 0 && [" with ", code(words.join(" "))],
    ". A program calls ", code(run.signature.function), ".",
    report.assumptions.map((text) => html("span.assumption", {}, "Assumed: ", html("bdi", {}, text), ".")));
  showTotals(run);
  fill(byId("tensors"),
    tensorList("Inputs", run.signature.inputs),
    tensorList("Outputs", run.signature.outputs),
    tensorList("State", report.variables),
    boundList(report.bounds ?? []));
  fill(byId("footer"), `Written by tfcc ${report.tfcc}. For this page's data, give `,
    code("--report"), " a name that ends in ", code(".json"), ".");
}

function showScheduleChoices(chosen, choose) {
  const choices = report.schedules.map((schedule, index) =>
    html("label", {},
      html("input", {
        type: "radio", name: "schedule", checked: index === chosen, change: () => choose(index),
      }),
      modelName(report.signatures[schedule.signature].key ?? report.name)));
  build(byId("schedules"), {}, choices).hidden = choices.length < 2;
}
