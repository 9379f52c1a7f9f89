// What both reports share. Text from the data only ever enters the page as text nodes.
"use strict";

const TEXT = "#1c2430", QUIET = "#5b6573", GREY = "#6b7280";
const FONT = getComputedStyle(document.body).fontFamily;

const byId = (id) => document.getElementById(id);
const clamp = (x, low, high) => Math.min(Math.max(x, low), high);
const spell = (x, digits = 3) => (Number.isFinite(x) ? String(Number(x.toPrecision(digits))) : "–");

/** Calls draw with the report's data, and then marks the page as ready. */
async function start(draw) {
  const bytes = decodeBase64(byId("data").textContent);
  const data = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  byId("subtitle").textContent = data.subtitle;
  await draw(data);
  document.body.dataset.ready = "true";
}

const decodeBase64 = (text) => Uint8Array.from(atob(text), (c) => c.charCodeAt(0));

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** A dot, dash or ramp of colour, as its class in page.css says. */
const swatch = (className, colour) => element("span", { className, style: `background:${colour}` });

const rampKey = (ramp, low, high) => element("span", {}, low, swatch("ramp", `linear-gradient(to right,${ramp})`), high);

const channels = (colour) => [1, 3, 5].map((i) => parseInt(colour.slice(i, i + 2), 16));

/** Returns a function from a number between 0 and 1 to a ramp's red, green and blue. */
function rampColours(ramp) {
  const stops = ramp.map(channels);
  return (share) => {
    const x = clamp(share, 0, 1) * (stops.length - 1), i = Math.min(Math.floor(x), stops.length - 2);
    return stops[i].map((low, c) => low + (x - i) * (stops[i + 1][c] - low));
  };
}

/** Makes a picture whose pixel n has the red, green, blue and opacity that colourAt gives, if any. */
function raster(width, height, colourAt) {
  const canvas = element("canvas", { width, height }), pixels = new ImageData(width, height);
  for (let n = 0; n < width * height; n++) pixels.data.set(colourAt(n) ?? [], 4 * n);
  canvas.getContext("2d").putImageData(pixels, 0, 0);
  return canvas;
}

/** Clears a canvas, and returns its context with a unit to each CSS pixel. */
function freshContext(canvas) {
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  context.lineJoin = context.lineCap = "round";
  return context;
}

/** Calls redraw now, and whenever an element's width changes. */
function onResize(target, redraw) {
  let width = target.clientWidth;
  redraw();
  new ResizeObserver(() => {
    if (width !== (width = target.clientWidth)) requestAnimationFrame(redraw);
  }).observe(target);
}

/** Fills a holder with a table. With choose, each row is a button that calls it with the row's index. */
function fillTable(holder, { columns, rows }, choose) {
  const body = (rows ?? []).map((cells, i) => {
    const row = element("tr", {}, ...cells.map((text, c) =>
      element("td", { title: text }, choose && c === 0 ? element("button", {}, text || "(no name)") : text)));
    if (choose) row.onclick = () => choose(i);
    return row;
  });
  const head = element("tr", {}, ...(columns ?? []).map((name) => element("th", { scope: "col" }, name)));
  holder.replaceChildren(element("table", {}, element("thead", {}, head), element("tbody", {}, ...body)));
  holder.hidden = body.length === 0;
}

function markRow(holder, index) {
  holder.querySelectorAll("tbody tr").forEach((row, i) => {
    row.classList.toggle("chosen", i === index);
    row.querySelector("button")?.setAttribute("aria-pressed", i === index);
  });
}

/** Shows lines beside a place in the window. A line is text, or a list of text and elements. */
function showTip(x, y, lines) {
  const tip = byId("tip");
  tip.replaceChildren(...lines.map((line) => element("div", {}, ...[line].flat())));
  tip.hidden = false;
  tip.style.left = tip.style.top = 0;
  const place = (at, size, room) => `${Math.max(4, at + 16 + size < room ? at + 16 : at - 12 - size)}px`;
  [tip.style.left, tip.style.top] = [place(x, tip.offsetWidth, innerWidth), place(y, tip.offsetHeight, innerHeight)];
}

function hideTip() {
  byId("tip").hidden = true;
}

const ARROW_KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** The options of a uPlot axis in the reports' style. */
const axis = (more) => ({
  stroke: QUIET, font: `11px ${FONT}`, labelFont: `12px ${FONT}`, labelSize: 18, ticks: { show: false }, grid: { stroke: "#edf0f3", width: 1 }, ...more,
});

/** Draws a uPlot chart that keeps its holder's width. */
function chart(holder, options, data) {
  holder.plot?.destroy();
  const first = !holder.plot;
  holder.plot = new uPlot({ width: holder.clientWidth, legend: { show: false }, ...options }, data, holder);
  if (first) {
    onResize(holder, () => holder.plot.setSize({ width: holder.clientWidth, height: options.height }));
    holder.addEventListener("pointerleave", hideTip);
  }
  return holder.plot;
}

/** The hooks by which a chart shows the lines that describe gives for the point under the pointer. */
const tipHooks = (describe) => ({
  setCursor: [(plot) => {
    if (plot.cursor.idx == null || !plot.over.matches(":hover")) return;
    const box = plot.over.getBoundingClientRect();
    showTip(box.left + plot.cursor.left, box.top + plot.cursor.top, describe(plot.cursor.idx));
  }],
});
