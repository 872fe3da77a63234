// Stands in for the server of a live chart, with the tracks that came in the page. chart.js and address.js come first.
const MOST_PINS = 3;
shared.plotlyLoaded(Plotly);

function serve(parent, data) {
  const chart = new LiveChart(parent);
  const { sliders, tracks } = data;
  const opened = [];
  const stop = (i, value) => nearest(sliders[i].values, value);

  // Nothing until its track has been inflated.
  function sceneAt(values) {
    const at = values.reduce((row, value, i) => (i ? row * sliders[i].values.length + stop(i, value) : 0), 0);
    if (!(at in opened)) {
      opened[at] = null;
      scenesOf(tracks[at]).then((scenes) => chart.redraw((opened[at] = scenes)));
    }
    return opened[at]?.[stop(0, values[0])];
  }

  const pins = data.pin && new Pins(parent, data, sceneAt, () => chart.redraw());
  data.lookUp = tracks && (pins ? (values) => pins.addedTo(sceneAt(values)) : sceneAt);

  function show(values, answers) {
    sliders.forEach((slider, i) => {
      const wanted = parseFloat(values[slider.key]);
      const at = stop(i, Number.isFinite(wanted) ? wanted : slider.value);
      Object.assign(slider, { value: slider.values[at], readout: slider.readouts[at] });
    });
    chart.update(Object.assign(data, { answers }), (_, moved) => {
      keepInAddress(moved.values);
      show(moved.values, moved.number);
    });
  }

  show(Object.fromEntries(query), 0);
}

// A pin is the values of the sliders, and its curves are those of that scene.
class Pins {
  constructor(parent, data, sceneAt, redraw) {
    Object.assign(this, { data, sceneAt, redraw, keyToMarks: data.keyToMarks });
    const isWhole = (values) => values.length === data.sliders.length && values.every(Number.isFinite);
    this.pins = query.getAll("pin").map((text) => text.split(" ").map(Number)).filter(isWhole).slice(-MOST_PINS);
    const row = element("div", "cvi-pins", parent);
    const button = (textContent, onclick) => Object.assign(element("button", "", row), { textContent, onclick });
    button("Pin these curves", () => {
      const values = data.sliders.map(({ value }) => value);
      this.keep([...this.pins.filter((pin) => `${pin}` !== `${values}`), values].slice(-MOST_PINS));
    });
    this.clear = button("Clear pins", () => this.keep([]));
    this.key = element("span", "cvi-caption", row);
  }

  keep(pins) {
    this.pins = pins;
    keepInAddress({ pin: pins.map((values) => values.join(" ")) });
    this.redraw();
  }

  addedTo(scene) {
    const pinned = this.pins.map(this.sceneAt);
    if (!scene || !pinned.every(Boolean)) return null;
    const [line, label] = this.data.pin;
    const words = pinned.map(({ shares }, i) => `Pin ${"ABC"[i]}, dotted: ${shares.length} classes, the largest holding ${+(100 * Math.max(...shares)).toFixed(1)}%.`);
    setText(this.key, words.join(" "));
    this.clear.hidden = !pinned.length;
    this.data.keyToMarks = [this.keyToMarks, ...words].join(" ");
    const traces = (row) => pinned.flatMap(({ panels }, i) => {
      const { x, y } = panels[row].data.find(({ name }) => name === "Theory");
      const at = Math.floor(((x.length - 1) * (7 - 2 * i)) / 8);
      return [{ ...line, x, y, name: `Pin ${"ABC"[i]}` }, { ...label, x: [x[at] + 0.5], y: [y[at]], text: ["ABC"[i]] }];
    });
    return { ...scene, panels: scene.panels.map((panel, row) => ({ ...panel, data: [...traces(row), ...panel.data] })) };
  }
}
