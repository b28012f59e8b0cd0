// The graph's lines. Steps are rows, and each result keeps a lane until its last reader.

// An edge is {from, to, isCarried}, between rows. A carried one goes back to an earlier round.
function forwardLanes(rowCount, edges) {
  const lastReader = new Array(rowCount).fill(-1), lanes = [], busyUntil = [];
  const incoming = groupBy(edges, (edge) => edge.to);
  for (const { from, to } of edges) lastReader[from] = Math.max(lastReader[from], to);
  for (let row = 0; row < rowCount; row++) {
    const ending = (incoming.get(row) ?? []).filter((edge) => lastReader[edge.from] === row);
    const free = busyUntil.findIndex((until) => until < row);
    lanes[row] = ending.reduce((lane, edge) => Math.min(lane, lanes[edge.from]), Infinity);
    if (ending.length === 0) lanes[row] = free < 0 ? busyUntil.length : free;
    busyUntil[lanes[row]] = Math.max(lastReader[row], row);
  }
  return lanes;
}

// By source row. Short ones come first, so that they lie inside the long ones.
function carriedLanes(edges) {
  const spans = [...groupBy(edges, (edge) => edge.from)].map(([from, group]) => ({
    from,
    top: group.reduce((top, edge) => Math.min(top, edge.to), from),
    bottom: Math.max(from, most(group, (edge) => edge.to)),
  }));
  spans.sort((a, b) => a.bottom - a.top - (b.bottom - b.top));
  const lanes = new Map(), taken = [];
  for (const span of spans) {
    const isClear = (others) => others.every(({ top, bottom }) => bottom < span.top || top > span.bottom);
    const clear = taken.findIndex(isClear), lane = clear < 0 ? taken.length : clear;
    (taken[lane] ??= []).push(span);
    lanes.set(span.from, lane);
  }
  return { lanes, count: taken.length };
}

function forwardPath(from, to) {
  const bend = Math.min(26, to.y - from.y), middle = to.y - bend / 2;
  return `M${from.x} ${from.y}V${to.y - bend}C${from.x} ${middle} ${to.x} ${middle} ${to.x} ${to.y}`;
}

// It leaves below its source's mark, and ends in an arrow at its reader's.
function carriedPath(from, to, x) {
  const start = from.y + 9, end = to.y, turn = Math.sign(end - start) * 4, tip = to.x - 8;
  return `M${from.x} ${from.y}q0 9-6 9H${x + 4}q-4 0-4 ${turn}V${end - turn}q0 ${turn} 4 ${turn}H${tip}`;
}

const arrowPath = (to) => `M${to.x - 12} ${to.y - 3}l4 3l-4 3`;

// Returns the width that the lanes need, and a function that draws them for the rows' heights.
function layOutRails(rowCount, edges, room) {
  const lanes = forwardLanes(rowCount, edges.filter((edge) => !edge.isCarried));
  const carried = carriedLanes(edges.filter((edge) => edge.isCarried));
  const lastLane = most(lanes, (lane) => lane);
  const carriedPitch = Math.min(6, 30 / Math.max(carried.count, 1));
  const left = room.margin + (carried.count ? 10 + carried.count * carriedPitch : 0);
  const pitch = Math.min(room.pitch, (room.widest - left) / Math.max(lastLane, 1));

  const draw = (heights) => {
    const points = lanes.map((lane, row) => ({ x: left + lane * pitch, y: heights[row] }));
    const lines = edges.map((edge) => {
      const from = points[edge.from], to = points[edge.to];
      if (!edge.isCarried) return svg("g.rail", {}, svg("path", { d: forwardPath(from, to) }));
      const x = left - 16 - carried.lanes.get(edge.from) * carriedPitch;
      return svg("g.rail.carried", {},
        svg("path", { d: carriedPath(from, to, x) }), svg("path", { d: arrowPath(to) }));
    });
    return { points, lines };
  };
  return { width: left + lastLane * pitch + room.margin - 3, draw };
}
