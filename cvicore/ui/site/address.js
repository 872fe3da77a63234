// The settings in the page's address, under the same names as on the dashboard.
const query = new URLSearchParams(location.search);

function keepInAddress(settings) {
  for (const [key, value] of Object.entries(settings)) {
    query.delete(key);
    [value].flat().forEach((each) => query.append(key, each));
  }
  history.replaceState(null, "", `?${query}`);
}
