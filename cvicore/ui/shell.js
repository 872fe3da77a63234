// On a phone the menu covers the page, and Streamlit leaves it open over the one that was chosen.
if (!window.cvicoreMenu) {
  window.cvicoreMenu = (event) => {
    const menu = event.target.closest('[data-testid="stSidebar"] a')?.closest('[data-testid="stSidebar"]');
    if (matchMedia("(max-width: 767px)").matches) menu?.querySelector('[data-testid="stSidebarCollapseButton"] button').click();
  };
  document.addEventListener("click", window.cvicoreMenu, { capture: true });
}

// A page writes its URL as it opens, which would spoil Back in two ways. It can outrun Streamlit's change of path,
// and file its settings under the page that was left. Or it comes later, as a second entry. So an action makes one entry.
if (!window.cvicoreHistory) {
  const push = (window.cvicoreHistory = history.pushState.bind(history));
  let leaving = null;
  let hasActed = false;
  for (const action of ["pointerup", "click", "keydown", "input"]) {
    document.addEventListener(action, () => (hasActed = true), { capture: true });
  }
  document.addEventListener("click", (event) => {
    const link = event.target.closest('a[data-testid="stPageLink-NavLink"], .cvi-linked a, .cvi-links a');
    const here = !(event.ctrlKey || event.metaKey || event.shiftKey);
    leaving = link && here && link.pathname !== location.pathname ? location.pathname : null;
  }, { capture: true });
  history.pushState = (state, title, address) => {
    const path = new URL(address, location.href).pathname;
    if (path === leaving) return;
    if (hasActed || path !== location.pathname) push(state, title, address);
    else history.replaceState(state, title, address);
    leaving = null;
    hasActed = false;
  };
}

// A server that has restarted knows no control yet, and would ignore the first that is used. So the page runs once more.
if (!window.cvicoreConnection) {
  const app = document.querySelector('[data-testid="stApp"]');
  window.cvicoreConnection = new MutationObserver(() => {
    if (app.dataset.testConnectionState === "CONNECTED") dispatchEvent(new PopStateEvent("popstate"));
  });
  window.cvicoreConnection.observe(app, { attributeFilter: ["data-test-connection-state"] });
}
