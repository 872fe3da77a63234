// common.js comes first.
export default function ({ parentElement, data, setTriggerValue }) {
  const box = (parentElement.box ??= parentElement.appendChild(document.createElement("div")));
  Object.assign(box, { className: "cvi-linked", role: "region", ariaLabel: data.caption, tabIndex: 0 });
  if (box.html !== data.html) box.innerHTML = box.html = data.html;
  box.querySelectorAll("a").forEach((anchor, link) => followWithinVisit(anchor, () => setTriggerValue("followed", { link })));
}
