// The settings in the page's address, under the same names as on the dashboard.
const ADDRESS_CHANGED = "cvicore-address";

function query() {
  return new URLSearchParams(location.search);
}

function keepInAddress(settings) {
  const changed = query();
  for (const [key, value] of Object.entries(settings)) {
    changed.delete(key);
    [value].flat().forEach((each) => changed.append(key, each));
  }
  history.replaceState(null, "", `?${changed}`);
  dispatchEvent(new Event(ADDRESS_CHANGED));
}

// A place to say where the page departs from its address.
function noteAtEndOf(parent) {
  const note = Object.assign(document.createElement("p"), { className: "cvi-departure", role: "status" });
  parent.append(note);
  return note;
}
