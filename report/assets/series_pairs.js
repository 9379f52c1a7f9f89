// The correlation matrix and the graph, at the slider's time.

const pairIndex = (a, b) => (Math.max(a, b) * (Math.max(a, b) - 1)) / 2 + Math.min(a, b);
const spellCorrelation = (x) => (Number.isFinite(x) ? x.toFixed(2) : "–");

/** What the two pictures share: names along an edge, and one thing picked out by pointer or keys. */
class PairPicture {
  constructor(id, data) {
    Object.assign(this, { canvas: byId(id), data, size: data.names.length, picked: null, moment: data.correlation.times.length - 1 });
    this.colour = rampColours(data.ramp);
    const { canvas } = this;
    canvas.onpointermove = canvas.onpointerdown = (event) => this.pick(this.under(event.offsetX, event.offsetY));
    canvas.onpointerleave = canvas.onblur = () => this.pick(null);
    canvas.onkeydown = (event) => {
      if (event.key === "Enter") canvas.click();
      else if (ARROW_KEYS[event.key]) this.pick(this.moved(...ARROW_KEYS[event.key]));
      else return;
      event.preventDefault();
    };
  }

  show(moment) {
    this.moment = moment;
    this.draw();
  }

  pick(picked) {
    this.picked = picked;
    this.draw();
    if (picked === null) return hideTip();
    const box = this.canvas.getBoundingClientRect(), { x, y, lines } = this.tip();
    showTip(box.left + x, box.top + y, lines);
  }

  /** Clears the canvas, and sets it to write names that are pitch apart. Every step-th name fits, in room. */
  begin(pitch) {
    const context = freshContext(this.canvas), size = clamp(0.9 * pitch, 8, 12);
    Object.assign(context, { font: `${size}px ${FONT}`, fillStyle: TEXT, textBaseline: "middle" });
    const room = Math.min(80, Math.max(...this.data.names.map((name) => context.measureText(name).width)));
    return { context, room, step: Math.ceil(8 / pitch) };
  }

  /** Writes the name at a position of the order, from a place and along an angle. */
  label(context, position, x, y, angle, room) {
    let letters = [...this.data.names[this.data.order[position]]].slice(0, 60), text = letters.join("");
    while (letters.length > 1 && context.measureText(text).width > room + 0.5) text = `${(letters = letters.slice(0, -1)).join("")}…`;
    const backwards = Math.cos(angle) < -1e-9;
    context.save();
    context.translate(x, y);
    context.rotate(angle + (backwards ? Math.PI : 0));
    context.textAlign = backwards ? "right" : "left";
    context.fillText(text, 0, 0);
    context.restore();
  }
}

class Matrix extends PairPicture {
  /** choose is called with the variables of a cell that is clicked. */
  constructor(data, choose) {
    super("matrix", data);
    this.lines = data.correlation.values.map((steps) => undoSteps(steps));
    this.canvas.onclick = () => this.picked && choose(...this.picked.map((position) => data.order[position]));
    byId("matrix-key").append(rampKey(data.ramp, "−1", "+1"));
  }

  value(row, column) {
    return row === column ? null : this.lines[pairIndex(this.data.order[row], this.data.order[column])][this.moment];
  }

  under(x, y) {
    const cell = [y, x].map((along) => Math.floor((along - this.start) / this.pitch));
    return cell.every((position) => position >= 0 && position < this.size) ? cell : null;
  }

  moved(right, down) {
    return this.picked ? [this.picked[0] + down, this.picked[1] + right].map((position) => clamp(position, 0, this.size - 1)) : [1, 0];
  }

  tip() {
    const [row, column] = this.picked, [a, b] = this.picked.map((position) => this.data.names[this.data.order[position]]);
    const lines = row === column ? [a] : [`${a} – ${b}`, `correlation ${spellCorrelation(this.value(row, column))}`];
    return { x: this.start + (column + 0.5) * this.pitch, y: this.start + (row + 0.5) * this.pitch, lines };
  }

  draw() {
    const { size } = this, width = this.canvas.clientWidth, { context, room, step } = this.begin((width - 40) / size);
    const start = (this.start = room + 6), pitch = (this.pitch = (width - start - 1) / size), middle = (position) => start + (position + 0.5) * pitch;
    context.imageSmoothingEnabled = pitch < 1;
    context.drawImage(raster(size, size, (n) => {
      const value = this.value(Math.floor(n / size), n % size);
      return value === null ? null : [...this.colour((1 + value) / 2), 255];
    }), start, start, size * pitch, size * pitch);
    for (let position = 0; position < size; position += step) {
      this.label(context, position, start - 4, middle(position), Math.PI, room);
      this.label(context, position, middle(position), start - 4, -Math.PI / 2, room);
    }
    context.textAlign = "center";
    for (let n = 0; pitch >= 30 && n < size * size; n++) {
      const row = Math.floor(n / size), value = this.value(row, n % size);
      context.fillStyle = Math.abs(value) > 0.62 ? "#fff" : TEXT;
      if (value !== null) context.fillText(spellCorrelation(value), middle(n % size), middle(row));
    }
    if (this.picked) Object.assign(context, { lineWidth: 2 }).strokeRect(start + this.picked[1] * pitch, start + this.picked[0] * pitch, pitch, pitch);
  }
}

/** The variables lie round a circle in the order of their clusters, so they keep still as time moves. */
class Graph extends PairPicture {
  constructor(data) {
    super("graph", data);
    this.positions = data.names.map((_, variable) => data.order.indexOf(variable));
    byId("link-count").before(...[[1, "move together"], [-1, "move oppositely"]].map(([sign, text]) => element("span", {}, swatch("dash", this.ink(sign)), text)));
  }

  ink(sign) {
    return `rgb(${this.colour(sign < 0 ? 0.13 : 0.87)})`;
  }

  /** The links at this moment. Their ends are positions in the order. */
  links() {
    const run = this.data.edges[this.moment];
    return Array.from({ length: run.length / 4 }, (_, i) => ({
      ends: [this.positions[run[4 * i]], this.positions[run[4 * i + 1]]], probability: run[4 * i + 2], partial: run[4 * i + 3] / 100,
    }));
  }

  angle(position) {
    return (2 * Math.PI * (position + 0.5)) / this.size - Math.PI / 2;
  }

  place(position, radius = this.radius) {
    const middle = this.canvas.clientWidth / 2;
    return [middle + radius * Math.cos(this.angle(position)), middle + radius * Math.sin(this.angle(position))];
  }

  under(x, y) {
    const middle = this.canvas.clientWidth / 2, turn = (Math.atan2(y - middle, x - middle) / (2 * Math.PI) + 1.25) % 1;
    return Math.hypot(x - middle, y - middle) > 0.8 * this.radius ? Math.floor(turn * this.size) : null;
  }

  moved(right, down) {
    return this.picked === null ? 0 : (this.picked + right + down + this.size) % this.size;
  }

  tip() {
    const name = (position) => this.data.names[this.data.order[position]], [x, y] = this.place(this.picked);
    const links = this.links().filter(({ ends }) => ends.includes(this.picked)).sort((a, b) => Math.abs(b.partial) - Math.abs(a.partial));
    const lines = links.slice(0, 12).map(({ ends, partial, probability }) =>
      `${name(ends[0] + ends[1] - this.picked)}: partial correlation ${spellCorrelation(partial)}, ${probability}% likely`);
    return { x, y, lines: [name(this.picked), ...(lines.length ? lines : ["no link drawn"])] };
  }

  draw() {
    const width = this.canvas.clientWidth, pitch = (Math.PI * (width - 80)) / this.size, { context, room, step } = this.begin(pitch);
    this.radius = Math.max(10, width / 2 - room - 10);
    const links = this.links(), all = this.data.links[this.moment];
    byId("link-count").textContent = all > links.length ? `the ${links.length} strongest of ${all}` : `${all} in all`;
    for (const { ends, partial } of links) {
      const [from, to] = ends.map((position) => this.place(position)), strength = Math.abs(partial);
      const pull = Math.max(0, 0.85 - Math.hypot(from[0] - to[0], from[1] - to[1]) / this.radius / 2);
      const opacity = this.picked === null ? Math.min(1, 0.25 + 2 * strength) : ends.includes(this.picked) ? 1 : 0.08;
      context.beginPath();
      context.moveTo(...from);
      context.quadraticCurveTo(...[0, 1].map((k) => width / 2 + (pull * (from[k] + to[k] - width)) / 2), ...to);
      Object.assign(context, { strokeStyle: this.ink(partial), lineWidth: 0.4 + 9 * strength * Math.min(1, 45 / this.size), globalAlpha: opacity }).stroke();
    }
    context.globalAlpha = 1;
    for (let position = 0; position < this.size; position++) {
      context.beginPath();
      context.arc(...this.place(position), position === this.picked ? 5 : clamp(pitch / 5, 1, 3), 0, 2 * Math.PI);
      context.fill();
      if (position % step === 0) this.label(context, position, ...this.place(position, this.radius + 8), this.angle(position), room);
    }
  }
}
