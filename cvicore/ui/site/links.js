// The links of every page: the one that led here, and those that lead on. address.js comes first.
const TRUTH = "cvicore-truth";
const NOTE_STYLE = `.cvi-departure { margin: 0; overflow-wrap: anywhere; }
  .cvi-departure:not(:empty) { margin: 0.5rem 0; padding: 0.3rem 0.7rem; border-left: 5px solid #c28a00; background: #c28a001c; }`;

// `settings` has those that this page honours, each with its only value or with null for any.
function tendLinks(settings, pagesWithTruth) {
  document.head.append(Object.assign(document.createElement("style"), { textContent: NOTE_STYLE }));
  tellOfIgnored(settings);
  const current = document.querySelector("nav [aria-current]");
  // On a phone the menu is one line that scrolls.
  current.parentElement.scrollLeft = current.offsetLeft - (innerWidth - current.offsetWidth) / 2;
  const carry = () => carryTruth("p1" in settings ? truthInAddress(settings) : null, pagesWithTruth);
  addEventListener(ADDRESS_CHANGED, carry);
  addEventListener("pageshow", carry);
  carry();
}

function tellOfIgnored(settings) {
  const ignored = [...query()].filter(([key, value]) => settings[key] !== null && settings[key] !== value);
  if (!ignored.length) return;
  const note = noteAtEndOf(document.body);
  const named = ignored.map(([key, value]) => `“${key}=${value}”`).join(", ");
  note.textContent = `This page ignores ${named} in your link. The dashboard has more settings than these files.`;
  document.querySelector("h1").after(note);
}

function truthInAddress(settings) {
  const truth = new URLSearchParams([...query()].filter(([key]) => key === "p1" || key === "r"));
  // Other pages have no switch for a balanced truth.
  const isBalanced = "balanced" in settings && /^(1|true)$/i.test(query().get("balanced"));
  if (isBalanced) truth.set("p1", 1 / (truth.get("r") ?? 5));
  return truth.toString();
}

// A page with no truth of its own hands on the last one.
function carryTruth(own, pagesWithTruth) {
  let truth = own;
  try {
    if (own === null) truth = sessionStorage.getItem(TRUTH);
    else sessionStorage.setItem(TRUTH, own);
  } catch {
    // With storage switched off, the truth still goes from one such page to the next.
  }
  for (const link of document.querySelectorAll("a[href]")) {
    if (pagesWithTruth.includes(link.pathname.split("/").at(-1))) link.search = truth ?? "";
  }
}
