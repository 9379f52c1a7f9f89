// The series report's charts over time. They share one time axis, and a mark for the slider's time.

const CROWD = "#6b728033", ALARM = "#d55e00";

/** Undoes the steps in thousandths of series_page.go. */
function undoSteps(steps, transform = (x) => x) {
  let sum = 0;
  return steps.map((step) => (step === null ? null : transform((sum += step) / 1000)));
}

const nearest = (times, time) => times.reduce((best, t, i) => (Math.abs(t - time) < Math.abs(times[best] - time) ? i : best), 0);

class TimeAxis {
  /** pick is called with a time that is clicked. */
  constructor(data, pick) {
    const { times } = data.volatility, alarms = data.alarms.map((alarm) => alarm.time);
    Object.assign(this, { data, pick, holders: new Set(), whole: [Math.min(times[0], ...alarms), times.at(-1)], now: times.at(-1) });
    this.range = this.whole;
    byId("whole-time").onclick = () => this.zoom(this.whole);
  }

  zoom(range) {
    this.range = range;
    byId("whole-time").disabled = range === this.whole;
    for (const { plot } of this.holders) plot.setScale("x", { min: range[0], max: range[1] });
  }

  mark(time) {
    this.now = time;
    for (const { plot } of this.holders) plot.redraw(false);
  }

  /** Draws a chart, with describe giving the tip for a point's index. */
  chart(holder, { height, y, yAxis, series, bands, describe }, table) {
    const plot = chart(holder, {
      height, series, bands, padding: [8, 20, 0, 0],
      tzDate: (t) => uPlot.tzDate(new Date(1000 * (t + this.data.offset)), "Etc/UTC"),
      scales: { x: { time: this.data.dated, range: () => this.range }, y },
      axes: [axis({ size: this.data.dated ? 36 : 24, space: 70 }), axis({ size: 44, label: " ", ...yAxis })],
      cursor: { y: false, points: { show: false }, drag: { setScale: false, dist: 6 } },
      hooks: {
        ...tipHooks(describe),
        setSelect: [(u) => {
          const { left, width } = u.select;
          u.setSelect({ width: 0, height: 0 }, false);
          if (width > 0) this.zoom([u.posToVal(left, "x"), u.posToVal(left + width, "x")]);
        }],
        draw: [({ ctx, bbox, valToPos }) => {
          ctx.fillStyle = TEXT;
          if (this.now >= this.range[0] && this.now <= this.range[1]) ctx.fillRect(valToPos(this.now, "x", true), bbox.top, devicePixelRatio, bbox.height);
        }],
      },
    }, table);
    plot.over.onclick = (event) => this.pick(plot.posToVal(event.offsetX, "x"));
    plot.over.ondblclick = () => this.zoom(this.whole);
    this.holders.add(holder);
  }
}

const LOG_AXIS = {
  y: { distr: 3, log: 10, range: (_, low, high) => [(low ?? 1) / 1.05, (high ?? 1) * 1.05] },
  yAxis: {
    splits: (_, __, low, high) => logTicks(low, high),
    filter: (_, ticks) => ticks,
    values: (_, ticks) => ticks.map((tick) => spell(tick)),
  },
};

/** Returns up to seven round numbers, by the finest of a few patterns that gives so few. */
function logTicks(low, high) {
  const patterns = [[1, 1.2, 1.4, 1.6, 1.8, 2, 2.5, 3, 3.5, 4, 4.5, 5, 6, 7, 8, 9], [1, 1.5, 2, 3, 5, 7], [1, 2, 5], [1, 3], [1]];
  let ticks;
  for (const digits of patterns) {
    ticks = [];
    for (let power = Math.floor(Math.log10(low)); power <= Math.log10(high); power++) ticks.push(...digits.map((digit) => digit * 10 ** power));
    if ((ticks = ticks.filter((tick) => tick >= low && tick <= high)).length <= 7) break;
  }
  return ticks.filter((_, i) => i % Math.ceil(ticks.length / 7) === 0);
}

/** A chart of some chosen lines, with a button to remove each. */
class Lines {
  /** source is a pageLines. look has the chart's axis, how to transform and spell values, and what the crowd is of. */
  constructor(id, timeAxis, source, look) {
    Object.assign(this, { id, timeAxis, source, look, chosen: [] });
  }

  /** Adds a line. The oldest gives up its colour if there is no other. */
  add(index, name) {
    if (this.chosen.some((line) => line.index === index)) return;
    const { palette } = this.timeAxis.data, read = (part) => this.source[part] && undoSteps(this.source[part][index], this.look.transform);
    if (this.chosen.length === palette.length) this.chosen.shift();
    const colour = palette.find((free) => !this.chosen.some((line) => line.colour === free));
    this.chosen.push({ index, name, colour, values: read("values"), lower: read("lower"), upper: read("upper") });
  }

  spellAt(line, i) {
    const { spellValue } = this.look;
    return spellValue(line.values[i]) + (line.lower ? ` (${spellValue(line.lower[i])} to ${spellValue(line.upper[i])})` : "");
  }

  draw() {
    const { times, labels, crowd } = this.source, table = [times], series = [{}], bands = [];
    const addBand = (lower, upper, fill) => {
      bands.push({ series: [table.length + 1, table.length], fill });
      table.push(lower, upper);
      series.push(...[0, 1].map(() => ({ stroke: "transparent", points: { show: false } })));
    };
    if (crowd) addBand(...crowd.map((edge) => undoSteps(edge, this.look.transform)), CROWD);
    for (const line of this.chosen) if (line.lower) addBand(line.lower, line.upper, `${line.colour}33`);
    for (const line of this.chosen) {
      table.push(line.values);
      series.push({ stroke: line.colour, width: 1.3, points: { show: false } });
    }
    if (table.length === 1) [table[1], series[1]] = [times.map(() => null), {}];
    const describe = (i) => [labels[i], ...this.chosen.map((line) => [swatch("dot", line.colour), `${line.name}: ${this.spellAt(line, i)}`])];
    this.timeAxis.chart(byId(this.id), { height: 230, ...this.look.axis, series, bands, describe }, table);
    this.fillKey();
  }

  fillKey() {
    const key = byId(`${this.id}-lines`), buttons = this.chosen.map((line) => {
      line.readout = element("span", { className: "note" });
      const button = element("button", { title: "Remove" }, swatch("dash", line.colour), `${line.name} `, line.readout, " ×");
      button.onclick = () => {
        this.chosen = this.chosen.filter((other) => other !== line);
        this.draw();
        key.parentElement.querySelector("button").focus();
      };
      return button;
    });
    if (this.source.crowd) buttons.push(element("span", { className: "note" }, swatch("dash", `${CROWD};height:10px`), `middle 80% of ${this.look.crowdOf}`));
    key.replaceChildren(...buttons);
    this.showValues();
  }

  /** Puts each line's value at the slider's time on its button. */
  showValues() {
    const i = nearest(this.source.times, this.timeAxis.now);
    for (const line of this.chosen) line.readout.textContent = this.look.spellValue(line.values[i]);
  }
}

function drawAlarms(timeAxis, { alarms, alarmTable }) {
  const inOrder = alarms.map((alarm, row) => ({ ...alarm, cells: alarmTable.rows[row] })).sort((a, b) => a.time - b.time);
  const highest = Math.max(5, ...alarms.map((alarm) => alarm.sigmas)), log = highest > 60;
  timeAxis.chart(byId("alarms"), {
    height: 150,
    y: log ? { ...LOG_AXIS.y, range: () => [1, 2 * highest] } : { range: () => [0, 1.1 * highest] },
    yAxis: { ...(log && LOG_AXIS.yAxis), label: "standard deviations" },
    series: [{}, { stroke: ALARM, fill: ALARM, width: 0, paths: uPlot.paths.bars({ size: [1, 1, 1] }), points: { show: true, size: 6, fill: ALARM } }],
    describe: (i) => [inOrder[i].cells[0], inOrder[i].cells[2]],
  }, [inOrder.map((alarm) => alarm.time), inOrder.map((alarm) => Math.max(alarm.sigmas, 1))]);
}

function drawCalibration(bars) {
  const edges = bars.map((_, i) => 5 * i), middles = edges.map((edge) => edge + 2.5);
  chart(byId("calibration"), {
    height: 190,
    scales: { x: { time: false, range: [0, 100] }, y: { range: [0, 1.05 * Math.max(8, ...bars)] } },
    axes: [axis({ label: "percentile of a row in its forecast", size: 24 }), axis({ label: "% of rows", size: 44 })],
    series: [{}, { fill: "#56b4e9", width: 0, paths: uPlot.paths.bars({ size: [0.85] }), points: { show: false } },
      { stroke: TEXT, dash: [5, 4], points: { show: false } }],
    cursor: { y: false, points: { show: false }, drag: { x: false } },
    hooks: tipHooks((i) => [`Percentiles ${edges[i]} to ${edges[i] + 5}`, `${spell(bars[i], 2)}% of rows, where 5% is expected`]),
  }, [middles, bars, bars.map(() => 5)]);
}
