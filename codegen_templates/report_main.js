// Joins the views by one selected step, which the address keeps, as in model.html#step=12.

const address = new URLSearchParams(location.hash.slice(1));
let arenaChart;

function showSchedule(index, firstStep) {
  const run = studyRun(report.schedules[index]);
  const show = (step, scrolls) => {
    showDetails(run, step, select);
    for (const view of views) view.show(step, scrolls);
  };
  const select = (step) => {
    const panel = byId("details"), hadFocus = panel.contains(document.activeElement);
    panel.classList.add("open");
    show(step, true);
    if (hadFocus) panel.focus({ preventScroll: true });
    location.replace(`#${index > 0 ? `schedule=${index}&` : ""}step=${step.id}`);
  };

  showOverview(run);
  showPeak(run, select);
  arenaChart = new ArenaChart(run, select);
  const views = [
    new Graph(run, select), arenaChart, new KernelTable(run, select), new QuantizationView(run, select),
  ];

  const heaviest = run.steps.find((step) => step.share === run.largestShare);
  if (heaviest) show(run.steps[firstStep] ?? heaviest, firstStep in run.steps);
}

const firstSchedule = clamp(parseInt(address.get("schedule"), 10) || 0, 0, report.schedules.length - 1);
showScheduleChoices(firstSchedule, showSchedule);
showSchedule(firstSchedule, parseInt(address.get("step"), 10));

new ResizeObserver(() => arenaChart.draw()).observe(byId("arena"));
addEventListener("keydown", (event) => {
  if (event.key === "Escape") byId("details").classList.remove("open");
});
