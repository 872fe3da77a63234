// Stands in for the server of a live chart, with the tracks that came in the page. chart.js and address.js come first.
const MOST_PINS = 3;
shared.plotlyLoaded(Plotly);

function serve(parent, data) {
  if (data.tracks) {
    new StoredChart(parent, data);
    return;
  }
  new LiveChart(parent).update(data);
  if (query().get("figure") === `${data.figure}`) scrollToFigure(parent);
}

// After a frame, by when the figures above it have their heights.
function scrollToFigure(parent) {
  const heading = parent.previousElementSibling.previousElementSibling;
  requestAnimationFrame(() => requestAnimationFrame(() => heading.scrollIntoView()));
}

// It shows the address's settings, or the nearest for which it has a track, and then says so.
class StoredChart {
  constructor(parent, data) {
    Object.assign(this, { parent, data, opened: [], answers: 0 });
    this.settings = [...data.sliders, ...data.choices];
    this.defaults = this.settings.map(({ value }) => value);
    this.lists = data.choices.filter((choice) => choice.is_listed).map((choice) => [choice, this.list(choice)]);
    this.note = noteAtEndOf(parent);
    this.chart = new LiveChart(parent);
    const sceneAt = (values) => this.sceneAt(values);
    const pins = data.pin && new Pins(parent, data, sceneAt, () => this.chart.redraw());
    data.lookUp = pins ? (values) => pins.addedTo(sceneAt(values)) : sceneAt;
    addEventListener(ADDRESS_CHANGED, () => this.show());
    this.show();
  }

  list({ key, label, values, readouts }) {
    const row = element("label", "cvi-choice", this.parent);
    row.append(label);
    const select = element("select", "", row);
    select.append(...values.map((value, i) => new Option(readouts[i], value)));
    select.onchange = () => keepInAddress({ [key]: select.value });
    return select;
  }

  // For these values of the sliders. Nothing until its track has been inflated.
  sceneAt(sliderValues) {
    const values = [...sliderValues, ...this.data.choices.map(({ value }) => value)];
    const [along, ...others] = values.map((value, i) => stopFor(this.settings[i], value));
    const combination = others.reduce((row, stop, i) => row * this.settings[i + 1].values.length + stop, 0);
    const track = this.data.trackAt[combination];
    if (!(track in this.opened)) {
      this.opened[track] = null;
      scenesOf(this.data.tracks[track]).then((scenes) => {
        this.opened[track] = scenes;
        this.chart.redraw();
      });
    }
    return this.opened[track]?.[along];
  }

  show() {
    const changes = new Map();
    this.settings.forEach((setting, i) => {
      const text = query().get(setting.key);
      const wanted = valueFor(setting, text);
      const stop = stopFor(setting, wanted ?? this.defaults[i]);
      setting.value = setting.values[stop];
      setting.readout = setting.readouts[stop];
      if (text !== null && wanted !== setting.value) changes.set(setting.key, describeChange(setting, wanted, text));
    });
    if (this.settings.some(({ key, value }) => key === "balanced" && value)) changes.delete("p1");
    const changed = [...changes.values()].join(", and ");
    this.note.textContent = changed && `This chart shows ${changed}. Only some values were worked out in advance.`;
    for (const [choice, select] of this.lists) select.value = choice.value;
    if (this.data.leadByR) this.showLead();
    this.chart.update(Object.assign(this.data, { answers: this.answers }), (_, moved) => {
      this.answers = moved.number;
      keepInAddress(moved.values);
    });
  }

  showLead() {
    const r = this.settings.find(({ key }) => key === "r").value;
    const pieces = this.data.leadByR[r].split("**");
    const withBold = pieces.map((textContent, i) => (i % 2 ? Object.assign(element("b", ""), { textContent }) : textContent));
    this.parent.previousElementSibling.replaceChildren(...withBold);
  }
}

// What the address means by this text, or null.
function valueFor({ values, readouts }, text) {
  if (values.includes(text)) return text;
  if (!text || typeof values[0] !== "number") return null;
  const number = { true: 1, false: 0 }[text.toLowerCase()] ?? typedNumber(text, false);
  const isPercentage = text.includes("%") || (readouts?.[0].includes("%") && number > 1);
  if (!Number.isFinite(number)) return null;
  return isPercentage ? number / 100 : number;
}

function stopFor({ values }, value) {
  return values.includes(value) ? values.indexOf(value) : nearest(values, value);
}

function describeChange({ key, readout, value }, wanted, text) {
  if (wanted === null) return `${key} = ${value} in place of “${text}”`;
  const isShare = readout.includes("%");
  const inWords = (number) => (isShare ? `${+(100 * number).toFixed(2)}%` : +number.toFixed(3));
  return `${key} = ${inWords(value)} in place of ${inWords(wanted)}`;
}

// A pin is the values of the sliders, and its curves are those of that scene.
class Pins {
  constructor(parent, data, sceneAt, redraw) {
    Object.assign(this, { data, sceneAt, redraw, keyToMarks: data.keyToMarks });
    const isWhole = (values) => values.length === data.sliders.length && values.every(Number.isFinite);
    const linked = query().getAll("pin");
    this.pins = linked.map((text) => text.split(" ").map(Number)).filter(isWhole).slice(-MOST_PINS);
    this.note = noteAtEndOf(parent);
    if (this.pins.length < linked.length) this.note.textContent = "Some of the link's pins need the dashboard, and are left out.";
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
    this.note.textContent = "";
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
