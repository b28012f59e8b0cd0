// The arena's peak in words: what is in use, why, and what would lower it.

const PEAK_LETTERS = "ABCDEF";

const isState = (buffer) => buffer.kind === "state";
const largestFirst = (buffers) => [...buffers].sort((a, b) => b.bytes - a.bytes);

function peakLetters(run) {
  const buffers = largestFirst(run.peak ? liveAt(run, run.peak).filter((buffer) => !isState(buffer)) : []);
  return new Map(buffers.slice(0, PEAK_LETTERS.length).map((buffer, i) => [buffer, PEAK_LETTERS[i]]));
}

const isWaiting = (buffer, step) =>
  buffer.kind === "tensor" && !buffer.readers.includes(step) && !buffer.writers.includes(step);

// A loop that uses a buffer from before it keeps that buffer until its end.
function isHeldByLoop(run, buffer) {
  const isWithin = (step, loop) => Boolean(step) && (step === loop || isWithin(step.block, loop));
  for (let block = run.peak; block; block = block.block)
    if (block.kind === "loop" && buffer.first_step <= block.id &&
        [...buffer.readers, ...buffer.writers].some((step) => isWithin(step, block)))
      return true;
  return false;
}

function whyWaiting(run, buffer, link) {
  const { peak } = run, { writer } = contentOf(buffer, peak.id);
  const reader = buffer.readers.find((step) => step.id > peak.id);
  if (!writer) return "Set aside for a later step.";
  if (writer.id > peak.id) return ["Set aside for the result of ", link(writer), "."];
  const origin = writer.kind === "input" ? "An input" : ["Made by ", link(writer)];
  if (isHeldByLoop(run, buffer)) return [origin, ", and kept through every round of the loop."];
  if (reader?.kind === "output") return [origin, ", and kept as an output."];
  return [origin, reader && [", and waiting for ", link(reader)], "."];
}

function ringWords(band) {
  const rings = band.stages.map((stage) => ({ stage, bytes: (stage.bytes / stage.rows) * stage.ring_rows }));
  const [{ stage, bytes }] = largestFirst(rings);
  return [
    "The last few rows of each tensor between the band's layers. The largest ring, ",
    `${size(bytes)}, is ${plural(stage.ring_rows, "row")} from `, modelName(stage.name), ".",
  ];
}

function whyLive(run, buffer, link) {
  const { peak } = run;
  if (buffer.kind === "scratch") return hasRings(peak) ? ringWords(peak) : "The kernel's own working space.";
  if (isWaiting(buffer, peak)) return whyWaiting(run, buffer, link);
  if (buffer.writers.includes(peak)) {
    if (buffer.readers.includes(peak)) return "This step rewrites it in place.";
    return peak.writes.bytes < buffer.bytes ? "This step fills a part of it." : "This step's result.";
  }
  const later = buffer.readers.find((step) => step.id > peak.id);
  return ["This step reads it", later && [", and so does ", link(later)], "."];
}

function peakList(run, live, link) {
  const letters = peakLetters(run), state = live.filter(isState);
  const rest = live.filter((buffer) => !letters.has(buffer) && !isState(buffer));
  const group = (buffers, words) => buffers.length > 0 && html("li", {}, html("span"),
    html("span.figure", {}, size(sum(buffers, (buffer) => buffer.bytes))), html("span.muted", {}, words));
  const item = ([buffer, letter]) => {
    const { label, name } = contentOf(buffer, run.peak.id);
    return html("li", {},
      html("span.letter", {}, letter), html("span.figure", {}, size(buffer.bytes)),
      html("span.what", {}, html("span.line", {}, code(label), name && clippedName(name)),
        html("span.muted", {}, whyLive(run, buffer, link))));
  };
  return html("ul.peak-list", {}, [...letters].map(item),
    group(rest, `In ${plural(rest.length, "more buffer")}.`),
    group(state, "State, which is kept from run to run."));
}

function peakSentences(run, live, link) {
  const used = run.inUse[run.peak.id], shared = sum(live, (buffer) => buffer.bytes) - used;
  const top = most(run.filled, (buffer) => buffer.offset + buffer.bytes);
  return [
    "The most is in use at ", link(run.peak), ` (${run.peak.title.toLowerCase()}): `,
    html("strong", {}, plural(used, "byte")), ` in ${plural(live.length, "buffer")}`,
    used === report.arena_bytes ? ", which is the whole arena." : `, of an arena of ${exact(report.arena_bytes)}.`,
    shared > 0 && ` The band writes its result over the input rows that it has finished with, as the slanted sides show. That saves ${size(shared)}.`,
    top > used && ` Alignment, and gaps between buffers that live at different times, add ${size(top - used)}.`,
    report.arena_bytes > top && " The arena is shared with another entry point, which needs more.",
  ];
}

function planningAdvice() {
  if (report.options.ram_limit !== null)
    return ["tfcc chose the fastest code that fits ", code(ramLimitOption()),
      ". A lower limit may fit too; where it does not, the error gives the least arena."];
  if (!report.target.has_operating_system) return "tfcc has already planned for the least arena.";
  return ["tfcc planned for speed. With ", code("--ram-limit SIZE"),
    " it reorders kernels, runs layers in bands and gives up scratch memory, as far as the model allows."];
}

function adviceFor(run, live) {
  const { options } = report, { inputs, outputs } = run.signature, used = run.inUse[run.peak.id];
  const bytesOf = (test) => sum(live.filter(test), (buffer) => buffer.bytes);
  const matters = (bytes) => bytes >= used / 10;
  const floats = bytesOf((buffer) => contentOf(buffer, run.peak.id).type === "float32");
  const looped = bytesOf((buffer) => buffer.kind === "tensor" && isHeldByLoop(run, buffer));
  const waiting = bytesOf((buffer) => isWaiting(buffer, run.peak) && !isHeldByLoop(run, buffer));
  const state = bytesOf(isState);
  const rings = run.peak.stages && run.peak.is_threaded ? bytesOf((buffer) => buffer.kind === "scratch") : 0;
  const outside = options.io_in_arena ? 0 : sum([...inputs, ...outputs], (tensor) => tensor.bytes);
  return present([
    planningAdvice(),
    !report.quantization && matters(floats) && run.multiplyAdds > 0 &&
      [code("--quantize int8"), " makes each float32 tensor that it converts a quarter of the size."],
    matters(rings) && ["Each thread has rings of its own, so fewer ", code("--threads"), " need less."],
    matters(waiting) &&
      `${size(waiting)} only wait for other steps. A model with shorter or narrower skip connections holds less.`,
    matters(looped) && `A loop holds ${size(looped)}. What spans its sequence shrinks with fewer rounds.`,
    matters(state) && `${size(state)} are state. No plan can reuse those bytes.`,
    matters(outside) &&
      [`The caller holds another ${size(outside)} of inputs and outputs. `, code("--io-in-arena"),
        " reuses their memory: the arena may grow, but RAM as a whole usually falls."],
    matters(used - state) && "Most tensors shrink with a smaller batch, or with smaller inputs.",
  ].map((advice) => advice && html("li", {}, advice)));
}

function showPeak(run, select) {
  if (run.filled.length === 0) {
    fill(byId("peak"), html("p", {}, "This run needs no arena: its steps work in the caller's tensors."));
    return;
  }
  const live = liveAt(run, run.peak), link = (step) => stepLink(step, select);
  fill(byId("peak"),
    html("h3", {}, "The peak"), html("p", {}, peakSentences(run, live, link)), peakList(run, live, link),
    html("h3", {}, "What would lower it"), html("ul.advice", {}, adviceFor(run, live)));
}
