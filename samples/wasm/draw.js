// Turns strokes into the model's 8 x 8 image, and shows its answer. `build` writes model.js.
"use strict";

const SIDE = 8, DIGITS = 10, DARKEST = 16, PAGE_BYTES = 65536;
const paper = document.getElementById("paper");
const answer = document.getElementById("answer");

// Returns a function from an image to the probability of each digit.
async function loadModel() {
  const bytes = Uint8Array.from(atob(MODULE_BASE64), (c) => c.charCodeAt(0));
  const { exports } = (await WebAssembly.instantiate(bytes)).instance;

  // New pages hold the tensors and the arena, which their size keeps aligned.
  const arena = exports.memory.grow(Math.ceil(ARENA_BYTES / PAGE_BYTES)) * PAGE_BYTES;
  const tensors = exports.memory.grow(1) * PAGE_BYTES;
  const input = new Float32Array(exports.memory.buffer, tensors, SIDE * SIDE);
  const output = new Float32Array(exports.memory.buffer, tensors + input.byteLength, DIGITS);
  const check = (status) => {
    if (status !== 0) throw new Error(`the model returned ${status}`);
  };
  check(exports.digits_init(arena));
  return (image) => {
    input.set(image);
    check(exports.digits_run(arena, input.byteOffset, output.byteOffset));
    return [...output];
  };
}

function trace(canvas, strokes, width, place = (point) => point) {
  const pen = canvas.getContext("2d");
  pen.clearRect(0, 0, canvas.width, canvas.height);
  Object.assign(pen, { lineWidth: width, lineCap: "round", lineJoin: "round" });
  pen.beginPath();
  for (const stroke of strokes) {
    pen.moveTo(...place(stroke[0]));
    for (const point of stroke) pen.lineTo(...place(point));
  }
  pen.stroke();
  return pen;
}

// As the training data was made: the digit fills the height of 32 x 32 dots, in a thick pen, and
// each pixel counts the ink in 4 x 4 of them.
function imageOf(strokes) {
  const DOTS = 32, BLOCK = DOTS / SIDE, PEN = 5.5, WIDEST = 16;
  const [[left, right], [top, bottom]] = [0, 1].map((axis) => {
    const values = strokes.flat().map((point) => point[axis]);
    return [Math.min(...values), Math.max(...values)];
  });
  const scaleY = (DOTS - PEN) / Math.max(bottom - top, 1);
  const scaleX = Math.min(scaleY, WIDEST / Math.max(right - left, 1));
  const place = ([x, y]) => [
    DOTS / 2 + (x - (left + right) / 2) * scaleX,
    DOTS / 2 + (y - (top + bottom) / 2) * scaleY,
  ];
  const pen = trace(new OffscreenCanvas(DOTS, DOTS), strokes, PEN, place);
  const rgba = pen.getImageData(0, 0, DOTS, DOTS).data;

  const image = new Float32Array(SIDE * SIDE);
  for (let y = 0; y < DOTS; y++)
    for (let x = 0; x < DOTS; x++)
      image[Math.floor(y / BLOCK) * SIDE + Math.floor(x / BLOCK)] +=
        (rgba[4 * (y * DOTS + x) + 3] / 255) * (DARKEST / BLOCK ** 2);
  return image;
}

function start(classify) {
  const meters = Array.from({ length: DIGITS }, (_, digit) => {
    const label = document.getElementById("scores").appendChild(document.createElement("label"));
    label.append(String(digit));
    return label.appendChild(document.createElement("meter"));
  });
  let strokes = [];

  function update() {
    trace(paper, strokes, 16);
    const scores = strokes.length ? classify(imageOf(strokes)) : Array(DIGITS).fill(0);
    scores.forEach((score, digit) => (meters[digit].value = score));
    const best = Math.max(...scores);
    answer.textContent = strokes.length
      ? `It reads ${scores.indexOf(best)} (${Math.round(100 * best)}%).`
      : "Nothing is drawn.";
  }

  paper.onpointerdown = (event) => {
    paper.setPointerCapture(event.pointerId);
    strokes.push([[event.offsetX, event.offsetY]]);
    update();
  };
  paper.onpointermove = (event) => {
    if (!paper.hasPointerCapture(event.pointerId)) return;
    strokes.at(-1).push([event.offsetX, event.offsetY]);
    update();
  };
  document.getElementById("clear").onclick = () => {
    strokes = [];
    update();
  };
  update();
}

loadModel().then(start, (error) => (answer.textContent = `The model did not load: ${error.message}`));
