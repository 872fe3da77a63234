// The whole lesson. It shows what Python worked out for an arrangement, named "classes-clusters".
const HOW = "Drag an object, or tap it and then a box. With the keyboard, Tab to it and press ← or →.";
const SOLVED = "cvicore-challenges";
const NEWS_MS = 15000;

class Board {
  constructor(parent, { formulas, challenges, actions }) {
    Object.assign(this, { sent: 0, waiting: [], solved: new Set(JSON.parse(sessionStorage.getItem(SOLVED))) });
    this.root = element("div", "cvi-board", parent);
    this.tests = new WeakMap();
    document.addEventListener("pointerup", (event) => event.pointerType === "touch" && this.root.isConnected && this.lightTapped(event));
    const buttons = element("div", "cvi-actions", this.root);
    this.buttons = actions.map(() => element("button", "", buttons));
    const [left, right, below] = ["cvi-left", "cvi-right", "cvi-below"].map((name) => element("div", name, this.root));
    this.objects = new ObjectsView(left, this);
    Object.assign(element("p", "cvi-caption", left), { id: "cvi-how", textContent: HOW });
    this.grid = new GridView(right, this);
    this.pointed = element("p", "cvi-caption cvi-pointed", right);
    this.sentence = Object.assign(element("p", "cvi-verdict", left), { role: "status" });
    this.terms = [];
    this.scores = formulas.map((formula) => this.formula(formula, below));
    const [table, tasks] = [0, 1].map(() => element("section", "", this.root));
    element("div", "cvi-title", table).textContent = "The contingency table";
    this.table = element("table", "", element("div", "cvi-table", table));
    element("p", "cvi-caption", table).textContent = "Objects by class and cluster. Two in one cell are rightly joined, so a cell of n holds n(n − 1)/2 such pairs.";
    element("div", "cvi-title", tasks).textContent = "Three challenges";
    const list = element("ol", "cvi-challenges", tasks);
    this.challenges = challenges.map(() => element("li", "", list));
    this.news = Object.assign(element("p", "cvi-news", this.root), { role: "status" });
  }

  formula({ symbol, name, over, under, says }, parent) {
    const row = element("div", "cvi-formula", parent);
    element("b", "", row).textContent = `${name} (${symbol})`;
    const fraction = element("span", "cvi-fraction", row);
    for (const side of [over, under]) {
      const line = element("span", "", fraction);
      side.split(/(k[01]{2}|E)/).forEach((part, i) => line.append(i % 2 ? this.term(part) : part));
    }
    const score = element("b", "cvi-score", row);
    element("span", "cvi-caption", row).textContent = says;
    return score;
  }

  term(key) {
    const button = element("button", "cvi-term");
    button.dataset.term = key;
    // E comes from the pairs that either side joins.
    this.lightsWithFocus(button, (a, b, kind) => this.data.kinds[kind].key === key || (key === "E" && this.data.kinds[kind].key !== "k00"));
    this.terms.push(button);
    return button;
  }

  // Pointing at the target, tapping it or tabbing to it lights the pairs that pass the test.
  lights(target, test) {
    this.tests.set(target, test);
    // A finger enters and leaves things as it scrolls or drags, so only its taps count.
    target.addEventListener("pointerenter", (event) => event.pointerType === "touch" || this.light(test));
    target.addEventListener("pointerleave", (event) => event.pointerType === "touch" || this.light(null));
  }

  // Focus listeners would make an SVG element a stop for Tab, so only controls get them.
  lightsWithFocus(control, test) {
    this.lights(control, test);
    control.addEventListener("focus", () => control.matches(":focus-visible") && this.light(test));
    control.addEventListener("blur", () => this.lit === test && this.light(null));
  }

  // A second tap, or one on anything else, puts the light out. An object is lit while it is picked.
  lightTapped(event) {
    const target = event.composedPath().find((each) => this.tests.has(each));
    const test = this.tests.get(target);
    const isLetGo = target?.matches(".cvi-object[aria-pressed=false]");
    this.light(isLetGo || test === this.lit ? null : test);
  }

  light(test) {
    const { cells, classes, svg } = this.grid;
    const lit = cells.filter((cell) => cell.classList.toggle("cvi-lit", Boolean(test?.(...cell.pair, cell.kind))));
    this.lit = test;
    svg.classList.toggle("cvi-lighting", Boolean(test));
    const involved = new Set(lit.flatMap((cell) => cell.pair));
    this.objects.objects.forEach((each, at) => each.classList.toggle("cvi-dim", Boolean(test) && !involved.has(at)));
    const tally = this.data.kinds.map(({ name }, kind) => [lit.filter((cell) => cell.kind === kind).length, name]).filter(([count]) => count);
    const words = lit.length === 1
      ? `${lit[0].pair.map((at) => objectName(classes, at)).join(" and ")}: ${tally[0][1]}`
      : tally.map((each) => each.join(" ")).join(", ") || "no pairs";
    setText(this.pointed, test ? `Lit: ${words}.` : "");
  }

  update(data, send) {
    Object.assign(this, { data, send });
    // A reply to an earlier move must not undo a later one.
    if (data.answers >= this.sent) this.now = data.now;
    this.draw();
    if (this.now === data.now && this.waiting.length) this.press(this.waiting.shift());
  }

  move(at, box) {
    const [classes, clusters] = this.now.split("-");
    const moved = [...clusters].with(at, this.data.names[box]);
    const used = [...new Set(moved)].sort();
    this.go(`${classes}-${moved.map((name) => this.data.names[used.indexOf(name)]).join("")}`);
  }

  // What a button leads to depends on the arrangement, so a press waits until the server has caught up.
  press(button) {
    if (this.now !== this.data.now) return this.waiting.push(button);
    this.go(this.data.actions[button][1]);
    if (this.now === this.data.now && this.waiting.length) this.press(this.waiting.shift());
  }

  go(to) {
    if (to === this.now) return;
    this.now = to;
    setText(this.news, "");
    this.sent = Math.max(this.sent, this.data.answers) + 1;
    this.draw();
    this.send("moved", { number: this.sent, to });
  }

  draw() {
    const { lessons, names, kinds, actions, challenges, now } = this.data;
    const [classes, letters] = this.now.split("-");
    const clusters = [...letters].map((name) => names.indexOf(name));
    this.objects.draw(classes, clusters);
    this.buttons.forEach((button, i) => {
      setText(button, actions[i][0]);
      button.ariaDisabled = this.now === now && actions[i][1] === now;
      button.onclick = () => this.press(i);
    });
    // After two quick moves the numbers wait, dimmed, for the server.
    this.root.ariaBusy = !(this.now in lessons);
    if (!(this.now in lessons)) return;
    const lesson = (this.lesson = lessons[this.now]);
    this.grid.draw(classes, lesson, kinds);
    this.light(this.lit);
    setText(this.sentence, lesson.sentence);
    this.scores.forEach((score, i) => setText(score, `= ${lesson.scores[i]}`));
    for (const term of this.terms) {
      const kind = kinds.find(({ key }) => key === term.dataset.term);
      setText(term, `${lesson.terms[term.dataset.term]}`);
      term.title = term.ariaLabel = `${term.textContent} pairs ${kind?.name ?? "rightly joined by luck, on average"}`;
      term.style.setProperty("--kind", kind?.colour ?? "#7d8590");
    }
    this.drawTable(lesson.table, classes, clusters);
    for (const challenge of lesson.met) {
      if (!this.solved.has(challenge)) this.announce(challenge);
      this.solved.add(challenge);
    }
    sessionStorage.setItem(SOLVED, JSON.stringify([...this.solved]));
    this.challenges.forEach((item, i) => {
      const [task, moral] = challenges[i];
      setText(item, item.classList.toggle("cvi-solved", this.solved.has(i)) ? `${task} ✓ Solved. ${moral}` : task);
    });
  }

  // The list of challenges is usually out of sight.
  announce(challenge) {
    const [, moral] = this.data.challenges[challenge];
    setText(this.news, `✓ Challenge ${challenge + 1} solved. ${moral}`);
    clearTimeout(this.newsTimer);
    this.newsTimer = setTimeout(() => setText(this.news, ""), NEWS_MS);
  }

  drawTable(rows, classes, clusters) {
    this.table.replaceChildren();
    const head = element("tr", "", this.table);
    for (const text of ["Cluster:", ...rows[0].map((_, j) => j + 1)]) Object.assign(element("th", "", head), { scope: "col", textContent: text });
    rows.forEach((row, i) => {
      const letter = [...new Set(classes)][i];
      const line = element("tr", "", this.table);
      const icon = shape("svg", { width: 18, height: 18, role: "img", "aria-label": lookOf(letter).name }, Object.assign(element("th", "", line), { scope: "row" }));
      marker(letter, 9, 9, 8, icon);
      row.forEach((count, j) => {
        const cell = Object.assign(element("td", count ? "" : "cvi-zero", line), { textContent: count });
        this.lights(cell, (...pair) => pair.slice(0, 2).every((at) => classes[at] === letter && clusters[at] === j));
      });
    });
  }
}

export default function mount({ parentElement, data, setStateValue }) {
  (parentElement.board ??= new Board(parentElement, data)).update(data, setStateValue);
}
