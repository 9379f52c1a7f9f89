// The motion report. Its data is motionPage, in motion_page.go.

const RADIAN = Math.PI / 180, EARTH_RADIUS = 6371008.8;
const LAND = "#ece7dc", TRACK = "#3d4654", HAS_DATA = [90, 115, 144], WORST = "#d55e00", EXPECTED = "#0072b2";
const STILL_LENGTH = 3;

const roundDown = (x) => {
  const power = 10 ** Math.floor(Math.log10(x));
  return power * ([5, 2].find((digit) => digit * power <= x) ?? 1);
};

/** Answers what lies at a place of the view. */
class Ground {
  constructor(data) {
    this.data = data;
    this.fields = data.fields.map((field) => ({
      ...field, marks: unpackMarks(field.marks), thumbnail: unpackMarks(field.thumbnail), index: new Map(field.cells.map((cell, i) => [cell, i])),
    }));
  }

  /** Undoes the projection of view.go. */
  onChart(p) {
    const { origin, scale, chart } = this.data, x = origin.x + p.x / scale.x, y = origin.y + p.y / scale.y;
    return { x, y: chart.geographic ? Math.atan(Math.sinh(y * RADIAN)) / RADIAN : y };
  }

  /** The length of one of the view's units. */
  length(p) {
    return (this.data.chart.geographic ? EARTH_RADIUS * RADIAN * Math.cos(this.onChart(p).y * RADIAN) : 1) / this.data.scale.x;
  }

  spellPlace(p, zoom) {
    const { chart, scale } = this.data, { x, y } = this.onChart(p);
    const decimals = clamp(Math.ceil(Math.log10(zoom * scale.x)), 0, 12);
    if (!chart.geographic) return `x ${x.toFixed(decimals)}, y ${y.toFixed(decimals)}`;
    const [lon, lat, tilt] = [x, y, chart.tilt].map((degrees) => degrees * RADIAN), out = Math.cos(lat) * Math.cos(lon);
    const north = Math.asin(out * Math.sin(tilt) + Math.sin(lat) * Math.cos(tilt)) / RADIAN;
    let east = chart.meridian + Math.atan2(Math.cos(lat) * Math.sin(lon), out * Math.cos(tilt) - Math.sin(lat) * Math.sin(tilt)) / RADIAN;
    east -= 360 * Math.round(east / 360);
    return `${Math.abs(north).toFixed(decimals)}°${north < 0 ? "S" : "N"}, ${Math.abs(east).toFixed(decimals)}°${east < 0 ? "W" : "E"}`;
  }

  /** The cell of a place, or -1 outside the view. */
  cell(p) {
    const { columns, rows, size } = this.data, column = Math.floor((p.x / size.x) * columns), row = Math.floor((p.y / size.y) * rows);
    return column >= 0 && column < columns && row >= 0 && row < rows ? row * columns + column : -1;
  }

  /** From 0 where there is no data to 1 where there is some. */
  presence(steps) {
    return clamp(0.5 + Math.log2(steps / this.data.leastSteps) / 3, 0, 1);
  }

  /** A layer's value in a cell and the steps behind it: for some fields, or for all if none is given. */
  shadeAt(shade, fields, cell) {
    if (fields.length === 0 || shade.layer === "change") return { value: shade.values[cell], steps: this.data.steps[cell] };
    let steps = 0, sum = 0;
    for (const field of fields) {
      const i = field.index.get(cell);
      if (i !== undefined) [steps, sum] = [steps + field.steps[i], sum + field.steps[i] * field[shade.layer][i]];
    }
    return { value: steps > 0 ? sum / steps : null, steps };
  }

  /** Colours each cell by a layer. */
  shadePicture(shade, fields) {
    const colour = rampColours(this.data.ramp);
    return raster(this.data.columns, this.data.rows, (cell) => {
      const { value, steps } = this.shadeAt(shade, fields, cell);
      return value === null ? null : [...colour((value - shade.low) / (shade.high - shade.low)), 217 * this.presence(steps)];
    });
  }

  /** Tints the cells that some fields use, and greys the others that have data by an opacity. */
  usePicture(fields, opacity) {
    return raster(this.data.columns, this.data.rows, (cell) => {
      let best = [...HAS_DATA, 255 * opacity * this.presence(this.data.steps[cell])];
      for (const field of fields) {
        const tint = 255 * field.tint[field.index.get(cell)];
        if (tint > best[3]) best = [...channels(field.colour), tint];
      }
      return best;
    });
  }

  /** Lines that say how the busiest of some fields move in a cell. */
  describe(fields, cell) {
    const { steps, speedUnit, directions } = this.data;
    return fields.map((field) => [field, field.index.get(cell)]).filter(([, i]) => i !== undefined)
      .sort(([a, i], [b, j]) => b.steps[j] - a.steps[i]).slice(0, 4)
      .map(([field, i]) => [swatch("dot", field.colour),
        `${field.name}: ${directions[field.direction[i]] ?? "no steady direction"}, ${spell(field.speed[i], 2)} ± ${spell(field.uncertainty[i], 2)} ${speedUnit}, ` +
        `${spell(Math.min(100, (100 * field.steps[i]) / steps[cell]), 2)}% of steps here`]);
  }
}

/** The map, and the controls that choose what it shows. */
class MotionMap {
  constructor(data, photo) {
    Object.assign(this, { data, photo, ground: new Ground(data), canvas: byId("map"), chosen: [], odd: null });
    this.overview = unpackMarks(data.overview);
    this.land = unpackAll(data.land);
    this.rules = (data.rules ?? []).map((rule) => ({ ...rule, points: unpack(rule.points) }));
    const tracks = unpackAll(data.tracks);
    this.moving = tracks.filter((points) => lengthOf(points) >= STILL_LENGTH);
    this.still = tracks.filter((points) => lengthOf(points) < STILL_LENGTH);
    this.camera = new Camera(this.canvas, data.size, () => this.drawSoon(), (pixel) => this.point(pixel));
    this.addControls();
    this.addFields();
    this.addOddest();
    this.refresh();
    onResize(this.canvas, () => this.camera.home());
    this.draw();
  }

  addControls() {
    for (const input of byId("layers").elements) {
      input.checked = input.value === this.data.layer;
      input.parentElement.hidden = input.value !== "flow" && !this.data.shades.some((shade) => shade.layer === input.value);
    }
    byId("show-tracks").parentElement.hidden = !this.data.tracks;
    byId("layers").onchange = byId("shown").onchange = () => this.refresh();
    byId("zoom-in").onclick = () => this.camera.magnify(1.5);
    byId("zoom-out").onclick = () => this.camera.magnify(1 / 1.5);
    byId("zoom-home").onclick = () => {
      this.chooseOdd(null);
      this.camera.home();
    };
  }

  addFields() {
    const { size } = this.data, choose = (fields) => {
      this.chosen = fields;
      this.refresh();
    };
    byId("fields").classList.toggle("many", this.ground.fields.length > 9);
    byId("all-fields").onclick = () => choose([]);
    for (const field of this.ground.fields) {
      field.canvas = element("canvas", { style: `aspect-ratio:${size.x / size.y}` });
      field.button = element("button", {}, field.canvas,
        element("strong", {}, swatch("dot", field.colour), field.name), element("span", { className: "note" }, field.description.replace(/(?<=[\d%]|of) /g, "\u00a0")));
      field.button.onclick = () => choose(this.chosen.includes(field) ? this.chosen.filter((other) => other !== field) : [...this.chosen, field]);
      byId("fields").append(field.button);
    }
    onResize(byId("fields"), () => {
      for (const field of this.ground.fields) {
        const painter = new Painter(field.canvas, { zoom: field.canvas.clientWidth / size.x, left: 0, top: 0 });
        painter.areas(this.land, LAND);
        painter.picture(this.ground.usePicture([field], 0.09), size);
        painter.streamlines(field.thumbnail.lines, 0.5);
        painter.ellipses(field.thumbnail.ellipses, painter.zoom, 0.5);
      }
    });
  }

  addOddest() {
    byId("oddest-section").hidden = !this.data.oddTracks;
    fillTable(byId("oddest"), this.data.oddest, (index) => {
      this.chooseOdd(index === this.odd?.index ? null : index);
      if (!this.odd) return this.camera.home();
      const corners = this.odd.cone.flatMap(({ centre, major }) => [-1, 1].map((side) => ({ x: centre.x + side * major, y: centre.y + side * major })));
      this.camera.frame([...unpack(this.data.oddTracks[index].frame), ...corners]);
      this.canvas.scrollIntoView({ block: "nearest" });
    });
  }

  chooseOdd(index) {
    const odd = this.data.oddTracks?.[index];
    this.odd = odd && { index, track: unpackAll(odd.track), worst: unpackAll(odd.worst), median: unpackAll(odd.median), cone: odd.cone ?? [] };
    markRow(byId("oddest"), index);
    this.refresh();
  }

  /** Brings everything into line with the controls. */
  refresh() {
    this.shade = this.data.shades.find((shade) => shade.layer === document.querySelector("[name=layer]:checked").value);
    this.wash = this.shade ? this.ground.shadePicture(this.shade, this.chosen) : this.ground.usePicture(this.chosen, this.photo ? 0 : 0.09);
    for (const field of this.ground.fields) field.button.setAttribute("aria-pressed", this.chosen.includes(field));
    byId("all-fields").disabled = this.chosen.length === 0;
    this.fillKey();
    this.drawSoon();
  }

  fillKey() {
    const entry = (colour, text) => element("span", {}, swatch("dash", colour), text), { shade, data } = this, key = [];
    if (this.odd) {
      key.push(entry(TEXT, `track ${data.oddest.rows[this.odd.index][0]}`), entry(WORST, "its worst stretch"),
        entry(EXPECTED, "forecast from the start of that stretch, with ellipses that hold 90% of outcomes"));
    } else if (shade) {
      key.push(element("span", {}, `${shade.title}:`), rampKey(data.ramp, spell(shade.low, 2), spell(shade.high, 2)));
    } else {
      key.push(entry(GREY, "thicker is busier"));
      if (data.colourKey) key.push(element("span", {}, "Heading:"), ...data.colourKey.map(({ colour, text }) => entry(colour, text)));
      if (data.colourKey && this.chosen.length === 0) key.push(element("span", {}, "Only the main flows at each place are drawn."));
      if (data.tracks) key.push(element("span", {}, this.still.length ? "Faint lines are tracks, and dots stand still." : "Faint lines are tracks."));
    }
    byId("key").replaceChildren(...key, element("span", {}, "Blank places have no data."));
  }

  drawSoon() {
    this.pending ||= requestAnimationFrame(() => this.draw());
  }

  draw() {
    this.pending = 0;
    const painter = new Painter(this.canvas, this.camera), { data, shade, odd } = this;
    // Ellipses measure velocity and not distance, so they grow less than the map does.
    const ellipseZoom = Math.min(this.camera.zoom, 1.5 * this.camera.homeZoom), size = clamp(this.camera.homeZoom * 1.2, 0.6, 1);
    painter.areas(this.land, LAND);
    if (this.photo) painter.picture(this.photo, data.size);
    painter.picture(this.wash, data.size);
    if (!this.photo) painter.lines(this.rules.map((rule) => rule.points), TEXT, 1, 0.07);
    if (byId("show-tracks").checked) {
      const opacity = data.trackOpacity * (shade ? 0.4 : 1);
      painter.lines(this.moving, TRACK, 0.7, opacity * clamp(Math.sqrt(this.camera.zoom), 0.5, 2));
      for (const points of this.still) painter.dot(points[0], 2, TRACK, opacity);
    }
    const marks = this.chosen.length ? this.chosen.map((field) => field.marks) : [this.overview];
    if (byId("show-lines").checked) for (const { lines } of marks) painter.streamlines(lines, size, shade);
    const ellipses = byId("show-ellipses").checked && !odd;
    if (ellipses) for (const { ellipses } of marks) painter.ellipses(ellipses, ellipseZoom, size, shade);
    if (shade) painter.lines(unpackAll(shade.outline), TEXT, 2);
    if (odd) this.drawOdd(painter, odd);
    this.labelRules(painter);
    this.drawScales(painter, ellipses && ellipseZoom);
    if (this.canvas.matches(":focus-visible")) painter.dot(this.camera.placeAt(this.camera.middle), 3, TEXT);
  }

  drawOdd(painter, odd) {
    const { context } = painter;
    context.beginPath();
    context.rect(0, 0, painter.width, painter.height);
    painter.fill("#fff", 0.6);
    context.beginPath();
    for (const ellipse of odd.cone) painter.addEllipse(ellipse, painter.zoom);
    painter.fill(EXPECTED, 0.14);
    painter.stroke(EXPECTED, 1, 0.45);
    context.setLineDash([5, 5]);
    painter.lines(odd.median, EXPECTED, 2);
    context.setLineDash([]);
    painter.lines(odd.track, TEXT, 1.8);
    for (const points of odd.track) painter.arrows(points, 160, 10, () => TEXT, 1);
    painter.lines(odd.worst, "#fff", 7);
    painter.lines(odd.worst, WORST, 4);
    for (const points of odd.worst) painter.arrows(points, 400, 15, () => WORST, 1);
    for (const p of odd.worst.flat()) painter.dot(p, 3.5, WORST);
    painter.dot(odd.worst[0][0], 5, EXPECTED);
  }

  labelRules(painter) {
    for (const { label, points, meridian } of this.rules) {
      let { x, y } = painter.place(points[0]);
      if (!this.data.chart.tilt) [x, y] = meridian ? [x, Math.min(y, painter.height)] : [Math.max(x, 0), y];
      painter.text(label, x + 4, y - 4);
    }
  }

  /** Draws the scale bar, and a circle of known spread if there are ellipses at some zoom. */
  drawScales(painter, ellipseZoom) {
    const { context } = painter, { lengthUnit, speedUnit, ellipseScale } = this.data;
    const perPixel = this.ground.length(this.camera.placeAt(this.camera.middle)) / painter.zoom, length = roundDown(Math.min(110, painter.width / 6) * perPixel);
    const text = lengthUnit === "m" && length >= 1000 ? `${spell(length / 1000)} km` : `${spell(length)} ${lengthUnit}`;
    const x = 52, y = 22, end = x + length / perPixel;
    context.beginPath();
    for (const corner of [[x, y - 6], [x, y], [end, y], [end, y - 6]]) context.lineTo(...corner);
    painter.stroke("#fff", 4, 0.8);
    painter.stroke(TEXT, 1.3);
    painter.text(text, end + 6, y, TEXT);
    if (!ellipseZoom) return;
    const speed = roundDown(18 / ellipseZoom / ellipseScale), radius = speed * ellipseScale * ellipseZoom;
    context.beginPath();
    context.arc(x + radius, y + 10 + radius, radius, 0, 2 * Math.PI);
    painter.fill("#fff", 0.8);
    painter.stroke(TEXT, 1);
    painter.text(`standard deviation of ${spell(speed)} ${speedUnit}`, x + 2 * radius + 6, y + 14 + radius, TEXT);
  }

  /** Says what lies under a pixel. */
  point(pixel) {
    if (!pixel) return hideTip();
    const { ground, shade, data } = this, place = this.camera.placeAt(pixel), cell = ground.cell(place);
    const lines = [ground.spellPlace(place, this.camera.zoom)];
    if (cell < 0 || data.steps[cell] < data.leastSteps) {
      lines.push("No data");
    } else {
      if (shade) lines.push(`${shade.title}: ${spell(ground.shadeAt(shade, this.chosen, cell).value)}`);
      if (shade?.velocity?.[cell] != null) {
        lines.push(`Mean velocity moved by ${spell(shade.velocity[cell], 2)} ${data.speedUnit}, and the covariance by a distance of ${spell(shade.distance[cell], 2)}`);
      }
      lines.push(...ground.describe(this.chosen.length ? this.chosen : ground.fields, cell));
    }
    const box = this.canvas.getBoundingClientRect();
    showTip(box.left + pixel.x, box.top + pixel.y, lines);
  }
}

function showFit(data) {
  byId("evaluation-section").hidden = !data.evaluation.rows;
  fillTable(byId("evaluation"), data.evaluation);
  byId("trials-section").hidden = !data.trials.rows && !data.heldOut;
  byId("held-out").textContent = data.heldOut + (data.trials.rows ? " Quick fits of these sizes chose the model's:" : "");
  fillTable(byId("trials"), data.trials);
  markRow(byId("trials"), data.bestTrial);
  byId("convergence-section").hidden = data.objective.length === 0;
  byId("fit").textContent = data.fit;
  if (data.objective.length === 0) return;
  chart(byId("convergence"), {
    height: 200,
    scales: { x: { time: false } },
    axes: [axis({ label: "iteration", size: 26, incrs: [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000] }),
      axis({ label: "objective, nats a step", size: 58, values: (_, ticks) => ticks.map((tick) => spell(tick, 7)) })],
    series: [{}, { stroke: EXPECTED, width: 2, points: { show: true, size: 5, fill: EXPECTED } }],
    hooks: tipHooks((i) => [`Iteration ${i + 1}`, spell(data.objective[i], 6)]),
  }, [data.objective.map((_, i) => i + 1), data.objective]);
}

start(async (data) => {
  showFit(data);
  new MotionMap(data, data.photo && await createImageBitmap(new Blob([decodeBase64(data.photo)])));
});
