// Every pair as a square, with the objects along two sides. The key lies in the empty corner.
const SIDE = 400;
// Each kind differs in more than colour: solid, slashed, crossed and faint.
const KIND_MARKS = ["", "M.2 .8L.8 .2", "M.25 .25L.75 .75M.25 .75L.75 .25", ""];
const KIND_OPACITY = [1, 0.3, 0.3, 0.22];

function pairCell(parent, x, y, size) {
  const cell = shape("g", { transform: `translate(${x} ${y}) scale(${size})` }, parent);
  shape("rect", { x: 0.04, y: 0.04, width: 0.92, height: 0.92, rx: 0.12 }, cell);
  shape("path", { fill: "none", "stroke-width": 0.16, "stroke-linecap": "round" }, cell);
  return cell;
}

function paintCell(cell, kind, kinds) {
  assign(cell.firstChild, { fill: kinds[kind].colour, "fill-opacity": KIND_OPACITY[kind] });
  assign(cell.lastChild, { d: KIND_MARKS[kind], stroke: kinds[kind].colour });
  cell.dataset.kind = kinds[kind].key;
}

class GridView {
  constructor(parent, board) {
    this.board = board;
    this.svg = picture("All pairs: a square for each two objects", parent, () => board.lesson.sentence);
    assign(this.svg, { class: "cvi-grid", viewBox: `0 0 ${SIDE} ${SIDE}`, role: "img" });
  }

  build(classes, kinds) {
    const size = SIDE / Math.max(classes.length + 1, 12);
    const top = SIDE - size * (classes.length + 1);
    Object.assign(this, { classes, cells: [] });
    this.svg.replaceChildren();
    [...classes].forEach((letter, a) => {
      marker(letter, size / 2, top + size * (a + 0.5), 0.36 * size, this.svg);
      marker(letter, size * (a + 1.5), SIDE - size / 2, 0.36 * size, this.svg);
      for (let b = 0; b < a; b++) {
        const cell = Object.assign(pairCell(this.svg, size * (b + 1), top + size * a, size), { pair: [a, b] });
        cell.classList.add("cvi-pair");
        this.board.lights(cell, (first, second) => first === a && second === b);
        this.cells.push(cell);
      }
    });
    this.counts = kinds.map(({ key, means }, kind) => {
      const row = shape("g", { transform: `translate(${SIDE - 200} ${4 + 40 * kind})` }, this.svg);
      shape("rect", { width: 200, height: 40, fill: "none", "pointer-events": "all" }, row);
      paintCell(pairCell(row, 0, 0, 18), kind, kinds);
      shape("text", { x: 24, y: 29, "font-size": 12 }, row, means);
      this.board.lights(row, (a, b, own) => own === kind);
      return [key, shape("text", { x: 24, y: 14, "font-weight": 600, "font-size": 15 }, row)];
    });
  }

  draw(classes, lesson, kinds) {
    if (classes !== this.classes) this.build(classes, kinds);
    this.cells.forEach((cell, i) => cell.kind === +lesson.kinds[i] || paintCell(cell, (cell.kind = +lesson.kinds[i]), kinds));
    const words = this.counts.map(([key, text], kind) => (text.textContent = `${lesson.terms[key]} ${kinds[kind].name}`));
    this.svg.setAttribute("aria-label", `A grid of all pairs of objects: ${words.join(", ")}.`);
  }
}
