// The objects in their clusters. One moves by a drag, by a tap on it and then on a box, or by the arrow keys.
const SLOT = 38;
const GAP = 8;
const HEADER = 20;
const DRAG_FROM = 5;

class ObjectsView {
  constructor(parent, board) {
    this.board = board;
    this.svg = assign(picture("Objects in clusters", parent, () => board.lesson.sentence), { class: "cvi-objects", role: "group" });
    this.boxLayer = shape("g", {}, this.svg);
    this.objects = [];
    this.svg.onclick = (event) => {
      const box = this.boxAt(this.place(event));
      if (this.picked !== undefined && !event.target.closest(".cvi-object") && box >= 0) this.put(this.picked, box);
    };
    new ResizeObserver(() => requestAnimationFrame(() => this.classes && this.draw(this.classes, this.clusters))).observe(parent);
  }

  draw(classes, clusters) {
    if (classes !== this.classes) this.makeObjects(classes);
    Object.assign(this, { classes, clusters });
    const width = Math.max(this.svg.parentNode.clientWidth, 4 * SLOT);
    this.boxes = layOut(clusters, width);
    const height = Math.max(...this.boxes.map((box) => box.y + box.height)) + 1;
    assign(this.svg, { viewBox: `0 0 ${width} ${height}`, height });
    this.boxLayer.replaceChildren();
    this.boxes.forEach((box, i) => {
      const { x, y, width, height, members, columns } = box;
      const look = { rx: 8, fill: "#7d8590", "fill-opacity": members.length ? 0.1 : 0, stroke: "#7d8590", "stroke-dasharray": members.length ? "none" : "5 4" };
      box.rect = shape("rect", { class: "cvi-cluster", x, y, width, height, ...look }, this.boxLayer);
      shape("text", { x: x + 7, y: y + 16, "font-size": 13 }, this.boxLayer, !members.length ? "New" : columns > 1 ? `Cluster ${i + 1}` : i + 1);
      members.forEach((at, slot) => {
        if (at !== this.dragged) this.moveTo(at, x + 3 + SLOT * ((slot % columns) + 0.5), y + HEADER + SLOT * (Math.floor(slot / columns) + 0.5));
        assign(this.objects[at], { "aria-label": `${objectName(classes, at)}, in cluster ${i + 1}`, "aria-pressed": at === this.picked });
      });
    });
  }

  makeObjects(classes) {
    this.objects.forEach((each) => each.remove());
    this.picked = undefined;
    this.objects = [...classes].map((letter, at) => {
      const group = shape("g", { class: "cvi-object", tabindex: 0, role: "button", "aria-describedby": "cvi-how" }, this.svg);
      shape("circle", { r: SLOT / 2, fill: "none" }, group);
      marker(letter, 0, 0, 13, group);
      group.onpointerdown = (event) => event.button || this.grab(at, event);
      // An SVG element cannot refuse scrolling by its style in every browser.
      group.addEventListener("touchstart", (event) => event.preventDefault(), { passive: false });
      group.onkeydown = (event) => this.press(at, event);
      this.board.lightsWithFocus(group, (a, b) => a === at || b === at);
      return group;
    });
  }

  grab(at, down) {
    const group = this.objects[at];
    group.setPointerCapture(down.pointerId);
    group.onpointermove = (event) => {
      if (this.dragged !== at && Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) < DRAG_FROM) return;
      const place = this.place(event);
      const over = this.boxAt(place);
      this.dragged = at;
      group.classList.add("cvi-dragged");
      this.moveTo(at, place.x, place.y);
      this.boxes.forEach(({ rect }, i) => rect.classList.toggle("cvi-target", i === over));
    };
    group.onpointerup = group.onpointercancel = (event) => {
      const { dragged, picked, clusters } = this;
      group.onpointermove = group.onpointerup = group.onpointercancel = this.dragged = null;
      group.classList.remove("cvi-dragged");
      if (event.type === "pointercancel") this.pick(undefined);
      else if (dragged === at) this.put(at, this.boxAt(this.place(event)));
      // In a full box there is little to tap but its objects.
      else if (picked !== undefined && clusters[picked] !== clusters[at]) this.put(picked, clusters[at]);
      else this.pick(picked === at ? undefined : at);
    };
  }

  press(at, event) {
    const step = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
    const [own, count] = [this.clusters[at], this.boxes.length];
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (step) {
      // An object that is alone has nothing to gain from a new box.
      const stops = this.boxes[own].members.length > 1 ? count : count - 1;
      this.put(at, (own + step + stops) % stops);
    } else if (/^[1-9]$/.test(event.key)) this.put(at, Math.min(event.key, count) - 1);
    else if (event.key === "Escape") this.pick(undefined);
    else if (event.key !== "Enter" && event.key !== " ") return;
    else if (this.picked !== undefined && this.picked !== at) this.put(this.picked, own);
    else this.pick(this.picked === at ? undefined : at);
    event.preventDefault();
  }

  pick(at) {
    this.picked = at;
    this.draw(this.classes, this.clusters);
  }

  put(at, box) {
    this.pick(undefined);
    if (box >= 0) this.board.move(at, box);
  }

  moveTo(at, x, y) {
    this.objects[at].setAttribute("transform", `translate(${x} ${y})`);
  }

  place({ clientX, clientY }) {
    return new DOMPoint(clientX, clientY).matrixTransform(this.svg.getScreenCTM().inverse());
  }

  boxAt({ x, y }) {
    return this.boxes.findIndex((box) => x > box.x - GAP / 2 && x < box.x + box.width + GAP / 2 && y > box.y - GAP / 2 && y < box.y + box.height + GAP / 2);
  }
}

// Boxes in rows, and last an empty one.
function layOut(clusters, room) {
  const groups = Array.from({ length: Math.max(...clusters) + 2 }, () => []);
  clusters.forEach((cluster, at) => groups[cluster].push(at));
  const tall = Math.min(Math.max(...groups.map((members) => members.length)), 2);
  let [x, y, bottom] = [1, 1, 0];
  return groups.map((members) => {
    const columns = Math.min(Math.max(Math.ceil(members.length / tall), 1), Math.floor((room - 8) / SLOT));
    const [width, height] = [SLOT * columns + 6, HEADER + SLOT * Math.max(Math.ceil(members.length / columns), tall) + 3];
    if (x > 1 && x + width > room) [x, y] = [1, bottom + GAP];
    const box = { x, y, width, height, members, columns };
    [x, bottom] = [x + width + GAP, Math.max(bottom, y + height)];
    return box;
  });
}
