// What quantizing did, and its error against the float model.

const FIRST_LAYER_ROWS = 8;

// The data spells a ratio with no error as "Infinity".
function decibels(snr) {
  if (Number.isFinite(snr)) return `${snr.toFixed(1)}\u00a0dB`;
  return snr === "Infinity" ? "exact" : "no signal";
}

function productsSentence({ products }) {
  const parts = present([
    products.fixed_ranges > 0 && `${exact(products.fixed_ranges)} in int8 with fixed ranges`,
    products.dynamic_ranges > 0 && `${exact(products.dynamic_ranges)} in int8 with ranges taken at run time`,
    products.narrow_weights > 0 && `${exact(products.narrow_weights)} in float from narrow weights`,
    products.unchanged > 0 && `${exact(products.unchanged)} left as they were`,
  ]);
  return parts.length > 0 ? `Matrix products and convolutions: ${parts.join(", ")}.`
                          : "The model has no matrix product or convolution.";
}

const plainHeadings = (first, ...others) =>
  html("thead", {}, html("tr", {}, html("th.text", { scope: "col" }, first),
    others.map((label) => html("th", { scope: "col" }, label))));

function outputErrors(outputs) {
  const row = ({ name, snr_db, largest_error, agreement }) =>
    html("tbody", {}, html("tr", {},
      html("td.text.wide", {}, html("span.line", {}, clippedName(name))),
      html("td", {}, decibels(snr_db)),
      html("td", {}, Number(Number(largest_error).toPrecision(3))),
      html("td", {}, agreement !== null && `${(100 * agreement).toFixed(1)}%`)));
  return html("div.scroller", {}, html("table", {},
    plainHeadings("Output", "Signal to noise", "Largest error", "Same top element"), outputs.map(row)));
}

class QuantizationView {
  constructor(run, select) {
    const { quantization } = report;
    Object.assign(this, { select, limit: FIRST_LAYER_ROWS, layers: quantization?.layers ?? [] });
    byId("quantization-section").hidden = !quantization;
    if (!quantization) return;

    // A node's result is finished by the last kernel that has a part of it.
    this.stepOf = new Map(run.kernels.flatMap((step) => step.nodes.map((name) => [name, step])));
    for (const layer of this.layers) this.stepOf.get(layer.name)?.layerErrors.push(layer);
    this.table = html("div");
    const { samples, outputs, float_nodes: floats } = quantization;
    fill(byId("quantization"),
      html("p", {}, productsSentence(quantization), " ",
        samples > 0
          ? [`Errors are measured against the float model, on ${plural(samples, "calibration sample")}. `,
            "A higher ratio of signal to noise is better: each 6\u00a0dB halves the error."]
          : ["The error was not measured: that needs data, from ", code("--calibration"), "."]),
      outputs.length > 0 && outputErrors(outputs),
      this.layers.length > 0 && [
        html("h3", {}, "Layers that lose the most"),
        html("p.hint", {}, "A layer's ratio includes the errors of all before it. ",
          code("--keep-float NAME"), " leaves one in float."),
        this.table,
      ],
      floats.length > 0 && html("details", {},
        html("summary", {}, `Left in float: ${plural(floats.length, "node")}`),
        html("ul", {}, floats.map((name) => html("li", {}, modelName(name), " ", this.linkTo(name))))));
  }

  linkTo(name) {
    return this.stepOf.has(name) && stepLink(this.stepOf.get(name), this.select);
  }

  show(selected) {
    if (this.layers.length === 0) return;
    const added = (layer) => (Number.isFinite(layer.added_noise) ? Math.max(layer.added_noise, 0) : 0);
    const all = sum(this.layers, added) || 1, largest = most(this.layers, added);
    const isSelected = (layer) => this.stepOf.get(layer.name) === selected;
    const row = (layer) =>
      html("tbody", { "aria-current": String(isSelected(layer)) }, html("tr", {},
        html("td.text.wide", {}, html("span.line", {}, clippedName(layer.name))),
        html("td", {}, this.linkTo(layer.name)),
        html("td", {}, decibels(layer.snr_db)),
        html("td", {}, shareBar(added(layer) / all, largest / all))));
    const shown = this.layers.filter((layer, i) => i < this.limit || isSelected(layer));
    const showAll = () => {
      this.limit = Infinity;
      this.show(selected);
    };
    const hadFocus = this.table.contains(document.activeElement);
    fill(this.table,
      html("div.scroller", {}, html("table", {},
        plainHeadings("Layer", "Kernel", "Signal to noise", "Share of the noise added"), shown.map(row))),
      shown.length < this.layers.length && html("p.controls", {},
        `${shown.length} of ${plural(this.layers.length, "layer")}`, button("Show all", showAll)));
    if (hadFocus) this.table.querySelector("[aria-current=true] .link")?.focus({ preventScroll: true });
  }
}
