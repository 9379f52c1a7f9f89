// Pans and zooms the map, by pointer, wheel, pinch and keyboard.

class Camera {
  /** size is the view's. moved is called after each move, and point with the pixel to describe, if any. */
  constructor(canvas, size, moved, point) {
    Object.assign(this, { canvas, size, moved });
    const pointers = new Map(), offset = (event) => ({ x: event.offsetX, y: event.offsetY });
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      pointers.set(event.pointerId, offset(event));
      point(offset(event));
    };
    canvas.onpointerup = canvas.onpointercancel = (event) => pointers.delete(event.pointerId);
    canvas.onpointerleave = canvas.onblur = () => point(null);
    canvas.onpointermove = (event) => {
      const before = pointers.get(event.pointerId), now = offset(event);
      point(before ? null : now);
      if (!before) return;
      pointers.set(event.pointerId, now);
      const other = [...pointers.values()].find((p) => p !== now);
      if (other) this.magnify(distance(now, other) / distance(before, other) || 1, other);
      else this.pan(now.x - before.x, now.y - before.y);
    };
    canvas.addEventListener("wheel", (event) => {
      if (event.deltaY > 0 && this.zoom <= this.homeZoom) return; // let the page scroll
      event.preventDefault();
      this.magnify(Math.exp(-clamp(event.deltaY * (event.deltaMode ? 30 : 1), -150, 150) / 400), offset(event));
    }, { passive: false });
    canvas.ondblclick = (event) => this.magnify(2, offset(event));
    canvas.onkeydown = (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      const arrow = ARROW_KEYS[event.key], factor = { "+": 1.5, "=": 1.5, "-": 1 / 1.5 }[event.key];
      if (arrow) this.pan(-30 * arrow[0], -30 * arrow[1]);
      else if (factor) this.magnify(factor);
      else if (event.key === "0") this.home();
      else return;
      event.preventDefault();
      point(this.middle);
    };
  }

  get middle() {
    return { x: this.canvas.clientWidth / 2, y: this.canvas.clientHeight / 2 };
  }

  get homeZoom() {
    return Math.min(this.canvas.clientWidth / this.size.x, this.canvas.clientHeight / this.size.y);
  }

  /** The place in the view that a pixel shows. */
  placeAt(pixel) {
    return { x: (pixel.x - this.left) / this.zoom, y: (pixel.y - this.top) / this.zoom };
  }

  /** Puts a place of the view at a pixel. */
  look(place, zoom, pixel = this.middle) {
    this.zoom = clamp(zoom, this.homeZoom / 3, 400 * this.homeZoom);
    this.left = pixel.x - this.zoom * place.x;
    this.top = pixel.y - this.zoom * place.y;
    this.moved();
  }

  home() {
    this.look({ x: this.size.x / 2, y: this.size.y / 2 }, this.homeZoom);
  }

  pan(x, y) {
    this.look(this.placeAt({ x: 0, y: 0 }), this.zoom, { x, y });
  }

  magnify(factor, pixel = this.middle) {
    this.look(this.placeAt(pixel), this.zoom * factor, pixel);
  }

  /** Shows some places, with room around them. */
  frame(points) {
    const [x, y] = ["x", "y"].map((key) => {
      const values = points.map((p) => p[key]), low = Math.min(...values), high = Math.max(...values);
      return { middle: (low + high) / 2, size: 1.3 * (high - low) + 1e-9 };
    });
    this.look({ x: x.middle, y: y.middle }, Math.min(this.canvas.clientWidth / x.size, this.canvas.clientHeight / y.size, 60 * this.homeZoom));
  }
}
