// The sliders of a live chart. `moved` holds the values that the server's last answer does not yet show.
const KEYBOARD_PAUSE_MS = 180;

// A comma groups thousands on a slider that writes them so, and is a decimal mark on any other.
function typedNumber(text, grouped) {
  const plain = text.replaceAll(",", grouped ? "" : ".").replace("−", "-").replace(/[\s%±]/g, "");
  const [over, under = 1, ...more] = plain.split("/").map((part) => Number(part || NaN));
  return more.length ? NaN : over / under;
}

function nearest(values, wanted) {
  const gaps = values.map((value) => Math.abs(value - wanted));
  return gaps.indexOf(Math.min(...gaps));
}

// From a number as the readouts write it, such as 80 for 0.8, by a line through the two nearest.
function typedValue({ values, readouts }, text) {
  const grouped = readouts.some((each) => each.includes(","));
  const [typed, ...shown] = [text, ...readouts].map((each) => typedNumber(each, grouped));
  // Among percentages, 0.72 and 2/3 are shares of the whole, unless they come with a % sign.
  const isShare = readouts[0].includes("%") && !text.includes("%") && (text.includes("/") || typed < 1);
  if (isShare || !Number.isFinite(typed)) return typed;
  if (text.includes("%") && !readouts[0].includes("%")) return typed / 100;
  const i = Math.min(nearest(shown, typed), shown.length - 2);
  return +(values[i] + ((typed - shown[i]) * (values[i + 1] - values[i])) / (shown[i + 1] - shown[i])).toFixed(10);
}

function scenesOf(track) {
  return inflated(Uint8Array.from(atob(track), (letter) => letter.charCodeAt(0))).json();
}

class Sliders {
  constructor(parent, redraw) {
    this.root = element("div", "cvi-controls", parent);
    Object.assign(this, { redraw, inputs: {}, tracks: {}, moved: {}, unsent: new Set(), sent: 0 });
  }

  // With no server, `lookUp` gives the scene for any values at the stops.
  update({ sliders, answers = 0, lookUp }, send) {
    Object.assign(this, { sliders, answers, lookUp, send });
    const shape = JSON.stringify(sliders.map(({ key, label, range }) => [key, label, range]));
    if (shape !== this.shape) this.build(shape);
    for (const { key, track } of sliders) {
      // A reply to an earlier move must not pull back a thumb that has moved on since.
      if (answers >= this.sent && !this.unsent.has(key)) delete this.moved[key];
      if (track === this.tracks[key]?.track) continue;
      const kept = (this.tracks[key] = { track });
      if (track) scenesOf(track).then((scenes) => this.redraw(Object.assign(kept, { scenes })));
    }
  }

  build(shape) {
    Object.assign(this, { shape, inputs: {}, moved: {} });
    this.root.replaceChildren();
    this.root.hidden = !this.sliders.length;
    for (const { key, label, toggle, range: [min, max, step] } of this.sliders) {
      const box = element(toggle ? "label" : "div", toggle ? "cvi-toggle" : "cvi-slider", this.root);
      element("span", "", box).textContent = label;
      const input = element("input", "", box);
      Object.assign(input, toggle ? { type: "checkbox", role: "switch" } : { type: "range", min, max, step });
      input.ariaLabel = label;
      input.oninput = () => {
        const position = toggle ? Number(input.checked) : Math.round((input.value - min) / step);
        this.move(key, this.slider(key).values[position]);
      };
      input.addEventListener("pointerdown", () => (this.byKeyboard = false));
      input.addEventListener("keydown", (event) => {
        this.byKeyboard = true;
        if (/^[\d.]$/.test(event.key)) this.inputs[key].readout?.focus();
      });
      input.onchange = () => this.reportAfter(this.byKeyboard ? KEYBOARD_PAUSE_MS : 0);
      input.onpointerup = input.onblur = () => this.reportAfter(0);
      this.inputs[key] = { input, readout: toggle ? null : this.typingBox(box, key, label) };
    }
  }

  typingBox(box, key, label) {
    const readout = element("input", "cvi-readout", box);
    // The keyboard gets here by typing a digit on the slider, which saves a stop for Tab.
    Object.assign(readout, { type: "text", tabIndex: -1, inputMode: "decimal", ariaLabel: `Type a value: ${label}`, title: "Type a value" });
    readout.onfocus = () => readout.select();
    readout.oninput = () => (readout.typing = true);
    readout.addEventListener("keydown", (event) => {
      if (event.key === "Escape") readout.typing = false;
      if (event.key === "Enter" || event.key === "Escape") this.inputs[key].input.focus();
    });
    readout.onblur = () => {
      const [slider, typed] = [this.slider(key), readout.typing];
      const value = typedValue(slider, readout.value);
      readout.typing = false;
      if (typed && Number.isFinite(value)) {
        this.makeRoom(slider, value);
        this.move(key, value);
        this.reportAfter(0);
      }
      this.redraw();
    };
    return readout;
  }

  get held() {
    return Object.keys(this.moved).length > 0;
  }

  slider(key) {
    return this.sliders.find((slider) => slider.key === key);
  }

  value(key) {
    return this.moved[key] ?? this.slider(key).value;
  }

  // A thumb stops at its neighbour, but a typed value pushes that along.
  makeRoom(own, value) {
    for (const other of this.sliders) {
      const at = this.value(other.key);
      if (own.above === other.key && value <= at) this.move(other.key, other.values.findLast((each) => each < value) ?? other.values[0]);
      if (other.above === own.key && value >= at) this.move(other.key, other.values.find((each) => each > value) ?? other.values.at(-1));
    }
  }

  move(key, value) {
    const own = this.slider(key);
    for (const other of this.sliders) {
      const limit = this.value(other.key);
      if (own.above === other.key && value <= limit) value = own.values.find((each) => each > limit) ?? own.value;
      if (other.above === key && value >= limit) value = own.values.findLast((each) => each < limit) ?? own.value;
    }
    this.moved[key] = value;
    this.unsent.add(key);
    this.placeThumb(own);
    this.redraw();
  }

  reportAfter(delay) {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      if (!this.unsent.size || !this.root.isConnected) return;
      this.unsent.clear();
      this.sent = Math.max(this.sent, this.answers) + 1;
      this.send("moved", { number: this.sent, values: { ...this.moved } });
    }, delay);
  }

  // The scene where the thumbs are: `resting` itself if none has moved, and none if only the server can tell.
  scene(resting) {
    if (this.lookUp) return this.lookUp(this.sliders.map(({ key }) => this.value(key)));
    const [first, second] = this.sliders.filter(({ key, value }) => this.value(key) !== value);
    if (!first) return resting;
    return second ? null : this.tracks[first.key].scenes?.[first.values.indexOf(this.value(first.key))];
  }

  placeThumb({ key, toggle, values, range: [min, , step] }) {
    const { input } = this.inputs[key];
    if (toggle) input.checked = Boolean(this.value(key));
    else input.value = min + nearest(values, this.value(key)) * step;
  }

  draw(fixed) {
    for (const slider of this.sliders) {
      const { key, value, values, readouts } = slider;
      const { input, readout } = this.inputs[key];
      this.placeThumb(slider);
      input.disabled = key in fixed;
      if (!readout) continue;
      const text = fixed[key] ?? (this.value(key) === value ? slider.readout : readouts[values.indexOf(this.value(key))]);
      readout.disabled = input.disabled;
      if (text === undefined || readout.typing) continue;
      input.ariaValueText = text;
      if (readout.value !== text) readout.value = text;
    }
  }
}
