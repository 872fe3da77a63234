// Draws the panels that panel.py describes, in the dashboard and in the HTML report alike.
const CONFIG = { displayModeBar: false, typesetMath: false };
const REST_MS = 250;

function element(tag, className, parent) {
  const made = document.createElement(tag);
  made.className = className;
  parent?.append(made);
  return made;
}

function setText(target, text) {
  if (target.textContent === text) return;
  // A new child would have the page's styles worked out again, and a changed one does not.
  if (text && target.firstChild instanceof Text && !target.firstChild.nextSibling) target.firstChild.data = text;
  else target.textContent = text;
}

function drawBadge(target, status) {
  target.hidden = !status;
  if (!status) return;
  target.style.setProperty("--status", status.colour);
  assign(target, { "data-arrow": status.arrow });
  setText(target, status.text);
}

function fullLayout(panel, plot, width) {
  const axis = (own = {}) => ({ ...LOOK.axis, ...own, title: { standoff: 6, font: { size: 14 }, ...own.title } });
  return {
    margin: { l: 48, r: 12, t: 8, b: 44 },
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    font: { family: getComputedStyle(plot).fontFamily, size: 14 },
    ...LOOK.layout,
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", itemclick: false, itemdoubleclick: false },
    dragmode: false,
    ...panel.layout,
    width,
    height: panel.height,
    xaxis: axis(panel.layout.xaxis),
    yaxis: axis(panel.layout.yaxis),
  };
}

function wrap(text, most) {
  return text.match(new RegExp(`\\S.{0,${most - 1}}(?=\\s|$)|\\S{${most}}`, "g")) ?? [];
}

function saveButtons(parent, save, label = "Save") {
  const buttons = element("div", "cvi-save", parent);
  for (const format of ["svg", "png"]) {
    const button = element("button", "", buttons);
    button.textContent = format.toUpperCase();
    button.title = button.ariaLabel = `${label} as ${button.textContent}`;
    button.onclick = () => save(format);
  }
}

function fileName(title) {
  return title.toLowerCase().match(/[\p{L}\p{N}]+/gu)?.join("-").slice(0, 80) ?? "chart";
}

// The figure that export.py makes, and under its caption what the page around it would have told.
function savedFigure(panel, context) {
  const { layout, title, margin, titleLetters, letters, line, stretch, letterWidth } = LOOK.saved;
  const joined = (lines) => lines.map((each) => each.replaceAll("&", "&amp;").replaceAll("<", "&lt;")).join("<br>");
  const words = [panel.status && `${panel.status.text}.`, panel.caption].filter(Boolean).join(" ");
  const [heading, subtitle] = [wrap(panel.title, titleLetters), wrap(`${words}\n${context}`, letters)];
  const top = LOOK.saved.top + line * (heading.length + subtitle.length);
  const axis = (own = {}) => ({ ...LOOK.axis, ...own, ticktext: own.wholetext ?? own.ticktext, title: { standoff: 10, ...own.title } });
  const names = [...panel.data.map((trace) => trace.meta ?? ""), ...(panel.layout.xaxis?.wholetext ?? []), ...(panel.layout.yaxis?.wholetext ?? [])];
  return structuredClone({
    data: panel.data.map((trace) => (trace.meta ? { ...trace, name: trace.meta } : trace)),
    config: CONFIG,
    layout: {
      ...LOOK.layout,
      ...panel.layout,
      ...layout,
      width: layout.width + letterWidth * Math.max(0, ...names.map((name) => name.length - 24)),
      xaxis: axis(panel.layout.xaxis),
      yaxis: axis(panel.layout.yaxis),
      title: { ...title, text: joined(heading), subtitle: { text: joined(subtitle) } },
      margin: { ...margin, t: top },
      height: top + Math.round(stretch * panel.height),
    },
  });
}

// A white page with a title and some lines of text, and the height from which it is free.
function titledPage(title, text, width, room) {
  const { layout: { font }, line, letters } = LOOK.saved;
  const lines = wrap(text, Math.floor((letters * width) / LOOK.saved.layout.width));
  const top = 56 + line * lines.length;
  const height = Math.ceil(top + room + 20);
  const page = shape("svg", { width, height, viewBox: `0 0 ${width} ${height}`, color: font.color, fill: font.color, "font-family": font.family });
  shape("rect", { width, height, fill: "#fff" }, page);
  shape("text", { x: 20, y: 34, "font-size": 21 }, page, title);
  lines.forEach((each, i) => shape("text", { x: 20, y: 60 + line * i, "font-size": font.size }, page, each));
  return [page, top];
}

async function savePage(page, title, format) {
  let href = `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(page))}`;
  if (format === "png") {
    const image = Object.assign(new Image(), { src: href });
    await image.decode();
    const canvas = Object.assign(document.createElement("canvas"), { width: 2 * image.width, height: 2 * image.height });
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    href = canvas.toDataURL();
  }
  Object.assign(document.createElement("a"), { href, download: `${fileName(title)}.${format}` }).click();
}

async function saveTogether(plotly, panels, { title, context, columns }, format) {
  const figures = panels.map((panel) => savedFigure(panel, ""));
  const [width, height] = [LOOK.saved.panelWidth, Math.max(...figures.map((figure) => figure.layout.height))];
  const [page, top] = titledPage(title, context, width * columns, height * Math.ceil(panels.length / columns));
  for (const [i, figure] of figures.entries()) {
    const text = await plotly.toImage(figure, { format: "svg", width, height, imageDataOnly: true });
    const drawn = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
    page.append(assign(drawn, { x: width * (i % columns), y: top + height * Math.floor(i / columns) }));
  }
  await savePage(page, title, format);
}

class PanelView {
  constructor(parent, plotly) {
    this.plotly = plotly;
    this.figure = element("figure", "cvi-panel", parent);
    saveButtons(this.figure, (format) => this.save(format));
    this.title = element("figcaption", "cvi-title", this.figure);
    this.badge = element("div", "cvi-badge", this.figure);
    this.plot = element("div", "cvi-plot", this.figure);
    this.caption = element("div", "cvi-caption", this.figure);
    this.plot.setAttribute("role", "img");
    // Panels out of sight are drawn when they come into it, which keeps a drag over many of them smooth.
    this.observers = [
      new IntersectionObserver((entries) => {
        this.inSight = entries.at(-1).isIntersecting;
        if (this.panel) this.show(this.panel, this.context);
      }, { rootMargin: "30px" }),
      new ResizeObserver((entries) => {
        this.width = Math.floor(entries.at(-1).contentRect.width);
        requestAnimationFrame(() => this.drawPlot());
      }),
    ];
    this.observers[0].observe(this.figure);
    this.observers[1].observe(this.plot);
  }

  show(panel, context = "") {
    Object.assign(this, { panel, context });
    if (panel.moving && !this.inSight) return;
    setText(this.title, panel.title);
    setText(this.caption, panel.caption);
    drawBadge(this.badge, panel.status);
    this.badge.classList.toggle("cvi-stale", Boolean(panel.stale));
    assign(this.plot, { "aria-label": panel.alt });
    this.plot.style.height = `${panel.height}px`;
    this.drawPlot();
  }

  // During a drag, a plot that is behind the sliders or below the window waits for a pause.
  noteIfHidden(top) {
    const box = top !== false && this.inSight && this.plot.getBoundingClientRect();
    this.hidden = box && (box.bottom < top || box.top > innerHeight);
  }

  drawAtRest() {
    clearTimeout(this.rest);
    this.rest = setTimeout(() => this.drawPlot(true), REST_MS);
  }

  save(format) {
    const figure = savedFigure(this.panel, this.context);
    const filename = fileName(this.panel.title);
    const { width, height } = figure.layout;
    this.plotly.downloadImage(figure, { format, width, height, scale: format === "png" ? 2 : 1, filename });
  }

  drawPlot(fully = false) {
    const { panel, plot, width } = this;
    if (!panel || !this.inSight || !width || !plot.isConnected) return;
    if (this.hidden && !fully) return this.drawAtRest();
    // The frame is all that a sketch cannot change.
    const { xaxis: { range, dtick, ...xaxis } = {}, yaxis = {}, ...rest } = panel.layout;
    const upright = AxisUp.canMove(yaxis) ? { ...yaxis, range: Boolean(yaxis.range) } : yaxis;
    const frame = JSON.stringify([xaxis, upright, rest, panel.height, width], (_, each) => each?.toPrecision?.(5) ?? each);
    const sketchable = panel.moving && frame === this.frame && range && yaxis.range && panel.data.every(({ type }) => type === "scatter");
    const sketching = !fully && sketchable && (this.sketch ??= Sketch.of(plot));
    const whole = sketching ? "" : JSON.stringify([panel.data, frame, range, yaxis.range]);
    if (whole && whole === this.whole) return;
    Object.assign(this, { frame, whole });
    if (sketching) {
      this.sketch.draw(panel);
      return this.drawAtRest();
    }
    clearTimeout(this.rest);
    this.sketch?.remove();
    this.sketch = null;
    // Plotly writes into what it is given, so it gets copies. A new revision makes it draw all that a sketch took away.
    const layout = { ...structuredClone({ shapes: this.shapes, ...fullLayout(panel, plot, width) }), datarevision: performance.now() };
    this.plotly.react(plot, JSON.parse(whole)[0], layout, CONFIG);
    if (this.onChoice && !this.listens) this.listen();
  }

  listen() {
    this.listens = true;
    this.plot.on("plotly_click", ({ points: [point] }) => point.data.type === "heatmap" && this.onChoice({ cell: [point.y, point.x] }));
    this.plot.on("plotly_relayout", ({ shapes }) => {
      const box = shapes?.at(-1);
      if (box?.editable) this.onChoice({ x: [box.x0, box.x1], y: [box.y0, box.y1] });
    });
  }

  markRegion({ x: [x0, x1], y: [y0, y1] }) {
    this.shapes = [{ type: "rect", x0, x1, y0, y1, line: { color: "#7d8590", width: 2 } }];
    if (this.listens) this.plotly.relayout(this.plot, { shapes: structuredClone(this.shapes) });
  }

  remove() {
    clearTimeout(this.rest);
    this.observers.forEach((observer) => observer.disconnect());
    this.plotly.purge(this.plot);
    this.figure.remove();
  }
}
