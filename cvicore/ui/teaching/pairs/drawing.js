// What the board's pictures share: the classes' shapes, and saving. sketch.js and panel.js come first.
// No colour here is one of the four kinds of pair. The paths fit a circle of radius 1.
const CLASS_LOOKS = [
  { name: "circle", colour: "#14946f", path: "M-.9 0a.9.9 0 1 0 1.8 0a.9.9 0 1 0-1.8 0" },
  { name: "square", colour: "#a8860b", path: "M-.8-.8h1.6v1.6h-1.6z" },
  { name: "triangle", colour: "#7b6fe0", path: "M0-.95L1 .8H-1z" },
  { name: "diamond", colour: "#7d8590", path: "M0-1L1 0L0 1L-1 0z" },
  { name: "cross", colour: "#2a9bb5", path: "M-.35-1h.7v.65H1v.7H.35V1h-.7V.35H-1v-.7h.65z" },
  { name: "star", colour: "#a9714b", path: "M0-1L.3-.3L1 0L.3.3L0 1L-.3.3L-1 0L-.3-.3z" },
];

function lookOf(letter) {
  return CLASS_LOOKS[letter.charCodeAt(0) - "a".charCodeAt(0)];
}

function marker(letter, x, y, radius, parent) {
  const { path, colour } = lookOf(letter);
  return shape("path", { d: path, fill: colour, transform: `translate(${x} ${y}) scale(${radius})` }, parent);
}

function objectName(classes, at) {
  return `${lookOf(classes[at]).name} ${at - classes.indexOf(classes[at]) + 1}`;
}

// A titled figure around an SVG that can be saved, with `verdict()` under its title.
function picture(title, parent, verdict) {
  const figure = element("figure", "cvi-panel", parent);
  saveButtons(figure, (format) => savePicture(svg, title, verdict(), format));
  element("figcaption", "cvi-title", figure).textContent = title;
  const svg = shape("svg", { fill: "currentColor", "font-size": 14 }, figure);
  return svg;
}

function savePicture(svg, title, verdict, format) {
  const [width, drawn] = [LOOK.saved.layout.width, svg.viewBox.baseVal];
  const height = Math.min(((width - 40) * drawn.height) / drawn.width, 520);
  const [page, top] = titledPage(title, verdict, width, height);
  page.append(assign(svg.cloneNode(true), { x: 20, y: top, width: width - 40, height }));
  return savePage(page, title, format);
}
