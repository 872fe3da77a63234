// The live chart. Python sends the scene for every position of each slider, the others held,
// so a drag redraws here and the server hears of it only on release. panel.js, common.js and sliders.js come first.

class LiveChart {
  constructor(parent) {
    this.root = element("div", "cvi-chart", parent);
    const head = (this.head = element("div", "cvi-head", this.root));
    this.sliders = new Sliders(head, () => this.redraw());
    this.shares = element("div", "cvi-shares", head);
    element("span", "", this.shares).textContent = "True classes";
    this.strip = element("div", "cvi-strip", this.shares);
    this.strip.setAttribute("role", "img");
    this.sentence = element("p", "cvi-sentence", head);
    this.sentence.setAttribute("role", "status");
    this.grid = element("div", "cvi-panels", this.root);
    this.views = [];
    this.together = element("div", "cvi-together", this.root);
    shared.plotly.then((plotly) => {
      this.plotly = plotly;
      this.redraw();
    });
  }

  update(data, send, trigger) {
    Object.assign(this, { data, send, trigger });
    this.sliders.update(data, send);
    this.grid.style.setProperty("--columns", data.columns);
    this.grid.style.setProperty("--narrowest", `${data.narrowest}px`);
    const long = this.root.classList.toggle("cvi-long", data.sliders.length > 0 && data.scene.panels.length > 2 * data.columns);
    this.grid.classList.toggle("cvi-folding", long);
    this.offerTogether(data);
    this.draw();
  }

  redraw() {
    this.pending ||= requestAnimationFrame(() => {
      this.pending = 0;
      this.draw();
    });
  }

  draw() {
    // Before any change, after which a measurement would have the page laid out again.
    const top = this.sliders.held && this.head.getBoundingClientRect().bottom;
    this.views.forEach((view) => view.noteIfHidden(top));
    const found = this.sliders.scene(this.data.scene);
    const { scene: resting, key, stamp, context, keyToMarks } = this.data;
    // Until the server answers, the last scene stays, dimmed.
    this.root.setAttribute("aria-busy", !found);
    const scene = (this.scene = found ?? this.scene ?? resting);
    const overlay = shared.overlays[key]?.stamp === stamp ? shared.overlays[key] : null;
    const sentence = (scene === resting && overlay?.sentence) || scene.sentence;
    this.sliders.draw(scene.fixed);
    this.sentence.hidden = !sentence;
    this.sentence.style.setProperty("--status", scene.colour);
    setText(this.sentence, sentence);
    const truth = this.drawShares(scene.shares);
    const panels = scene.panels.map((panel, i) => (overlay?.layer[i] ? layered(panel, overlay.layer[i], resting.panels[i]) : panel));
    // A chart with a verdict of its own needs only its truth to stand alone.
    this.drawPanels(panels, (panel) => `${(panel.status && truth) || `${context || sentence} ${truth}`} ${keyToMarks ?? ""}`.trim());
  }

  offerTogether({ together = [], scene, context, columns }) {
    this.together.replaceChildren();
    if (scene.panels.length < 2) return;
    for (const { label, title, count } of together) {
      const panels = scene.panels.slice(0, count ?? undefined);
      const row = element("div", "", this.together);
      row.append(`${label}:`);
      saveButtons(row, (format) => saveTogether(this.plotly, panels, { title, context, columns }, format), label);
    }
  }

  drawShares(shares) {
    this.shares.hidden = !shares.length;
    [...this.strip.children].forEach((block, i) => (block.hidden = i >= shares.length));
    const percents = shares.map((share) => `${Number((100 * share).toFixed(1))}%`);
    shares.forEach((share, i) => {
      const block = this.strip.children[i] ?? element("span", "", this.strip);
      block.style.flexGrow = 1000 * share;
      setText(block, share >= 0.045 ? `${Math.round(100 * share)}%` : "");
    });
    const words = `${shares.length} true classes, holding ${percents.slice(0, 6).join(", ")}${shares.length > 6 ? ", …" : "."}`;
    this.strip.setAttribute("aria-label", words);
    return shares.length ? words : "";
  }

  drawPanels(panels, context) {
    this.grid.style.minHeight = this.plotly || !panels.length ? "" : `${panels[0].height + 45}px`;
    if (!this.plotly) return;
    this.views.splice(panels.length).forEach((view) => view.remove());
    panels.forEach((panel, i) => {
      const view = (this.views[i] ??= new PanelView(this.grid, this.plotly));
      view.onChoice = this.data.choosable && ((choice) => this.choose(choice));
      if (this.data.region && !view.shapes) view.markRegion(this.data.region);
      view.show({ ...panel, moving: this.sliders.held }, context(panel));
      if (this.data.links?.[i] !== view.links) this.drawLinks(view, i);
    });
  }

  choose(choice) {
    if (choice.x) this.views.forEach((view) => view.markRegion(choice));
    this.send("chosen", choice);
  }

  drawLinks(view, row) {
    view.links = this.data.links?.[row];
    if (!view.footer) {
      view.footer = element("div", "cvi-links", view.figure);
      const unfold = element("button", "cvi-unfold", view.figure);
      unfold.ariaExpanded = !view.figure.classList.toggle("cvi-folded", row > 0);
      unfold.onclick = () => (unfold.ariaExpanded = !view.figure.classList.toggle("cvi-folded"));
      view.unfold = unfold;
    }
    view.unfold.ariaLabel = `Show the chart of ${view.panel.title}`;
    view.footer.replaceChildren();
    view.links?.forEach(([label, href], column) => {
      const link = Object.assign(element("a", "", view.footer), { href, textContent: label, ariaLabel: `${label}: ${view.panel.title}` });
      followWithinVisit(link, () => this.trigger("followed", [row, column]));
    });
  }
}

// Off its resting place a panel loses the simulation, but keeps its verdict, dimmed, until theory says otherwise.
function layered(panel, layer, resting) {
  if (panel === resting) return { ...panel, ...layer, data: [...panel.data, ...layer.data] };
  const stale = panel.status?.text === resting.status?.text && panel.status?.text !== layer.status?.text;
  return stale ? { ...panel, status: layer.status, stale } : panel;
}

export default function mount({ parentElement, data: sent, setStateValue, setTriggerValue }) {
  const data = ArrayBuffer.isView(sent) ? JSON.parse(new TextDecoder().decode(sent)) : sent;
  if (data.layer) {
    shared.overlays[data.key] = data;
    shared.charts[data.key]?.redraw();
    return;
  }
  for (const [key, chart] of Object.entries(shared.charts)) {
    if (chart.root.isConnected) continue;
    chart.views.splice(0).forEach((view) => view.remove());
    delete shared.charts[key];
  }
  shared.charts[data.key] = parentElement.chart ??= new LiveChart(parentElement);
  parentElement.chart.update(data, setStateValue, setTriggerValue);
}
