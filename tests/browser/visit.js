// Runs after the report's own script. It uses the page as a reader would, and then replaces it with
// what was read: a line for each fault, and the page's text.

const faults = [];
addEventListener("error", (event) => faults.push(event.message));

const all = (selector) => [...document.querySelectorAll(selector)];
const one = (selector) => document.querySelector(selector);
const expect = (holds, what) => holds || faults.push(what);
const press = (element, key) => element.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
const numbersIn = (selector) => all(selector).map((element) => Number(element.textContent));

function checkWords() {
  const garbage = one("header").innerText.concat(one("main").innerText)
    .match(/.*(undefined|NaN|null|\[object).*/);
  expect(!garbage, `the page says: ${garbage?.[0]}`);
  expect(!all("main svg").some((image) => /NaN|Infinity/.test(image.innerHTML)), "a shape has no place");
}

// From the arena's chart, since it has every step, folded or not.
function visitSteps(steps) {
  press(one("#arena"), "Home");
  steps.forEach((step, id) => {
    expect(one("#details h2").textContent.startsWith(`Step ${id}:`), `step ${id} has no details`);
    if (step.kind !== "end")
      expect(`${numbersIn("#graph [aria-current=true] .number")}` === `${id}`, `the graph misses step ${id}`);
    const rows = all("#kernels [aria-current=true]").length;
    expect(rows === Number("estimated_bytes" in step), `step ${id} marks ${rows} rows of the table`);
    checkWords();
    press(one("#arena"), "ArrowRight");
  });
}

function search(text) {
  one("#search").value = text;
  one("#search").dispatchEvent(new Event("input"));
  return all("#kernels tbody").length;
}

function useTable() {
  for (const heading of all("#kernels th button").reverse()) heading.click();
  const order = numbersIn("#kernels tbody .link");
  expect(order.every((id, i) => i === 0 || order[i - 1] < id), `sorted by step, the rows are ${order}`);
  expect(search("no such node") === 0 && search("") > 0 === order.length > 0, "the search finds wrongly");
  all("#kernels tbody").at(-1)?.click();
  if (order.length > 0)
    expect(one("#arena").ariaValueNow === one("#kernels [aria-current=true] .link").textContent,
      "the arena does not follow the table");
}

function useFolds() {
  if (!one("[id^=fold-]")) return;
  const folded = all("#graph .row").length;
  one("[id^=next-]").click();
  one("[id^=fold-]").click();
  expect(all("#graph .row").length !== folded, "unfolding shows nothing new");
  one("[id^=fold-]").click();
  expect(all("#graph .row").length === folded, "folding again shows other rows");
}

const readings = [];
try {
  all("#schedules input").forEach((choice, index) => {
    choice.click();
    readings.push(one("header").innerText, one("main").innerText);
    visitSteps(report.schedules[index].steps);
    useTable();
    useFolds();
    expect(document.documentElement.scrollWidth <= innerWidth, "the page is wider than its window");
  });
  expect(all("img, script").length === 3, "a name became an element");
} catch (error) {
  faults.push(error.stack);
}
const verdict = document.createElement("pre");
verdict.textContent = [`faults: ${faults.join("; ") || "none"}.`, ...readings].join("\n")
  .replace(/\u00a0/g, " ");
document.documentElement.replaceChildren(verdict);
