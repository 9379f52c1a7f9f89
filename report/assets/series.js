// The series report. Its data is seriesPage, in series_page.go.

/** Wires the slider and its play button to show, which takes the index of a moment. */
function addClock(moments, show) {
  const slider = byId("time"), play = byId("play");
  let timer = null;
  const go = (moment) => {
    slider.value = moment;
    show(slider.valueAsNumber);
  };
  const setPlaying = (playing) => {
    clearInterval(timer);
    timer = playing ? setInterval(advance, 80) : null;
    play.setAttribute("aria-pressed", playing);
    play.textContent = playing ? "Pause" : "Play";
  };
  const advance = () => (slider.valueAsNumber < moments - 1 ? go(slider.valueAsNumber + Math.ceil(moments / 250)) : setPlaying(false));
  play.onclick = () => {
    if (slider.valueAsNumber === moments - 1) go(0);
    setPlaying(timer === null);
  };
  slider.max = moments - 1;
  slider.oninput = () => go(slider.value);
  return go;
}

start((data) => {
  const { names, correlation } = data, paired = names.length > 1;
  for (const [name, text] of Object.entries(data.captions)) byId(`${name}-caption`).textContent = text;
  for (const part of document.querySelectorAll(".of-pairs")) part.hidden = !paired;
  if (!paired) byId("board").style.display = "block";
  byId("graph-section").hidden = !data.edges;
  for (const id of ["variable", "pair-a", "pair-b"]) byId(id).append(...names.map((name) => element("option", {}, name)));
  byId("pair-b").selectedIndex = 1;

  const timeAxis = new TimeAxis(data, (time) => go(nearest(correlation.times, time)));
  const volatilities = new Lines("volatility", timeAxis, data.volatility, { axis: LOG_AXIS, transform: Math.exp, spellValue: (x) => spell(x), crowdOf: "variables" });
  const correlations = new Lines("correlation", timeAxis, correlation, {
    axis: { y: { range: (_, low, high) => [Math.max(-1, (low ?? -1) - 0.03), Math.min(1, (high ?? 1) + 0.03)] } }, spellValue: spellCorrelation, crowdOf: "pairs",
  });
  const addPair = (a, b) => a !== b && correlations.add(pairIndex(a, b), `${names[a]} – ${names[b]}`);
  const showPair = (a, b) => {
    addPair(a, b);
    correlations.draw();
  };
  for (const variable of data.variables ?? []) volatilities.add(variable, names[variable]);
  for (const pair of data.pairs ?? []) addPair(...pair);
  volatilities.draw();
  if (paired) correlations.draw();
  byId("add-pair").onclick = () => showPair(byId("pair-a").selectedIndex, byId("pair-b").selectedIndex);
  byId("add-variable").onclick = () => {
    const variable = byId("variable").selectedIndex;
    volatilities.add(variable, names[variable]);
    volatilities.draw();
  };

  const pictures = paired ? [new Matrix(data, showPair), ...(data.edges ? [new Graph(data)] : [])] : [];
  for (const picture of pictures) onResize(picture.canvas, () => picture.draw());
  const go = addClock(correlation.times.length, (moment) => {
    for (const label of document.querySelectorAll("#now, .when")) label.textContent = correlation.labels[moment];
    byId("time").setAttribute("aria-valuetext", correlation.labels[moment]);
    timeAxis.mark(correlation.times[moment]);
    for (const lines of [volatilities, correlations]) lines.showValues();
    for (const picture of pictures) picture.show(moment);
  });

  byId("alarms").hidden = data.alarms.length === 0;
  if (data.alarms.length) drawAlarms(timeAxis, data);
  fillTable(byId("alarm-list"), data.alarmTable, (row) => {
    markRow(byId("alarm-list"), row);
    go(correlation.times.findIndex((time) => time >= data.alarms[row].time));
  });
  drawCalibration(data.calibration);
  byId("backtest-section").hidden = !data.backtest.rows;
  fillTable(byId("backtest"), data.backtest);
  markRow(byId("backtest"), data.bestMethod);
  go(correlation.times.length - 1);
});
