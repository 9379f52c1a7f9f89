// Draws the marks of a motion report. They are in the view's units; widths are in CSS pixels.

/** Turns a line of the data, which is steps in hundredths, into places. */
function unpack(steps) {
  const points = [];
  for (let i = 0, x = 0, y = 0; i < steps.length; i += 2) points.push({ x: (x += steps[i]) / 100, y: (y += steps[i + 1]) / 100 });
  return points;
}

const unpackAll = (lines) => (lines ?? []).map(unpack);

const unpackMarks = ({ lines, ellipses }) => ({
  lines: (lines ?? []).map((line) => ({ ...line, points: unpack(line.points) })).reverse(), // the busiest on top
  ellipses: ellipses ?? [],
});

const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
const lengthOf = (points) => points.reduce((sum, p, i) => sum + (i && distance(p, points[i - 1])), 0);

class Painter {
  /** The view's origin falls at left and top, and zoom is the pixels to one of its units. */
  constructor(canvas, { zoom, left, top }) {
    Object.assign(this, { context: freshContext(canvas), width: canvas.clientWidth, height: canvas.clientHeight, zoom, left, top });
  }

  place(p) {
    return { x: this.left + this.zoom * p.x, y: this.top + this.zoom * p.y };
  }

  trace(points) {
    this.context.beginPath();
    for (const p of points) this.context.lineTo(this.left + this.zoom * p.x, this.top + this.zoom * p.y);
  }

  stroke(colour, width, opacity = 1) {
    Object.assign(this.context, { strokeStyle: colour, lineWidth: width, globalAlpha: Math.min(opacity, 1) }).stroke();
  }

  fill(colour, opacity = 1) {
    Object.assign(this.context, { fillStyle: colour, globalAlpha: Math.min(opacity, 1) }).fill();
  }

  lines(lines, colour, width, opacity) {
    for (const points of lines) {
      this.trace(points);
      this.stroke(colour, width, opacity);
    }
  }

  areas(shapes, colour) {
    for (const points of shapes) {
      this.trace(points);
      this.fill(colour);
    }
  }

  dot(p, radius, colour, opacity) {
    const { x, y } = this.place(p);
    this.context.beginPath();
    this.context.arc(x, y, radius, 0, 2 * Math.PI);
    this.fill(colour, opacity);
  }

  /** Stretches a picture over the whole view. */
  picture(picture, size) {
    Object.assign(this.context, { globalAlpha: 1, imageSmoothingQuality: "high" })
      .drawImage(picture, this.left, this.top, this.zoom * size.x, this.zoom * size.y);
  }

  text(text, x, y, colour = QUIET) {
    Object.assign(this.context, { font: `11px ${FONT}`, globalAlpha: 1, fillStyle: colour, strokeStyle: "#fffc", lineWidth: 3 });
    this.context.strokeText(text, x, y);
    this.context.fillText(text, x, y);
  }

  /** Adds an ellipse to the path, with scale pixels to a unit of its axes. */
  addEllipse({ centre, major, minor, angle }, scale) {
    const { x, y } = this.place(centre), long = Math.max(major * scale, 1);
    this.context.moveTo(x + long * Math.cos(angle), y + long * Math.sin(angle));
    this.context.ellipse(x, y, long, Math.max(minor * scale, 0.8), angle, 0, 2 * Math.PI);
  }

  /** Draws ellipses at a relative size, unfilled if plain. */
  ellipses(ellipses, scale, size, plain) {
    for (const ellipse of ellipses) {
      this.context.beginPath();
      this.addEllipse(ellipse, scale);
      if (!plain) {
        this.fill("#fff", 0.5);
        this.fill(ellipse.colour, 0.28);
      }
      this.stroke(TEXT, size, 0.85);
    }
  }

  /** Draws streamlines at a relative size, all in one dark ink if plain. */
  streamlines(lines, size, plain) {
    this.context.lineCap = "butt";
    for (const { points, colours, weight, twoWay } of lines) {
      const width = size * (0.5 + 2.4 * weight) * (plain ? 0.5 : 1), opacity = plain ? 0.55 : 0.55 + 0.7 * weight;
      const colourOf = (segment) => (plain ? TEXT : colours[segment]);
      for (let from = 0, to = 1; to < points.length; to++) {
        if (to < points.length - 1 && colourOf(to) === colourOf(from)) continue;
        this.trace(points.slice(from, to + 1));
        this.stroke(colourOf(from), width, opacity);
        from = to;
      }
      this.arrows(points, 130 * size, 5 * size + 2 * width, colourOf, opacity, twoWay);
    }
    this.context.lineCap = "round";
  }

  /** Spaces at least one arrowhead, or pair of them back to back, along a line. */
  arrows(points, spacing, size, colourOf, opacity, twoWay) {
    const length = lengthOf(points), step = length / clamp(Math.round((length * this.zoom) / spacing), 1, 400);
    for (let i = 0, next = 0.6 * step; step > 0 && i + 1 < points.length; i++) {
      const a = points[i], b = points[i + 1], span = distance(a, b), u = (b.x - a.x) / span, v = (b.y - a.y) / span;
      for (; next < span; next += step) {
        const k = size / this.zoom;
        const corner = ([along, across]) => ({ x: a.x + u * (next + k * along) - v * k * across, y: a.y + v * (next + k * along) + u * k * across });
        for (const [sign, shift] of twoWay ? [[1, 1], [-1, 1]] : [[1, 0]]) {
          this.trace([[0.65, 0], [-0.5, 0.42], [-0.25, 0], [-0.5, -0.42]].map(([along, across]) => corner([sign * (along + shift), across])));
          this.fill(colourOf(i), opacity);
        }
      }
      next -= span;
    }
  }
}
