// A held key or a double press would go on to the next question, which the judge has not seen.
if (!window.cvicoreOnePress) {
  const DOUBLE_PRESS_MS = 300;
  let last = { name: "", time: 0 };

  const pressName = (event) => {
    const button = event.target.closest?.(".st-key-answer-buttons button");
    if (event.type === "click") return button?.textContent.match(/[A-Z][a-z]+/)[0];
    if (button && event.repeat && event.key === "Enter") return "Enter";
    if (!document.querySelector(".st-key-answer-buttons")) return undefined;
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) return "Save";
    const typing = event.target.matches?.("input, textarea");
    return !typing && /^[ynsu]$/i.test(event.key) ? event.key.toLowerCase() : undefined;
  };

  window.cvicoreOnePress = (event) => {
    const name = pressName(event);
    if (!name) return;
    if (event.repeat || (name === last.name && event.timeStamp - last.time < DOUBLE_PRESS_MS)) {
      event.stopImmediatePropagation();
      event.preventDefault();
    } else {
      last = { name, time: event.timeStamp };
    }
  };
  for (const type of ["keydown", "click"]) window.addEventListener(type, window.cvicoreOnePress, { capture: true });

  // A select box keeps the focus after a choice, and would take the next Y or N as typing.
  const releaseSelectBox = (event) => {
    const isChoice = event.type === "click" ? event.target.closest?.('[role="option"]') : event.key === "Enter";
    if (!isChoice || !document.querySelector(".st-key-answer-buttons")) return;
    setTimeout(() => document.activeElement.closest('[data-testid="stSelectbox"]') && document.activeElement.blur(), 100);
  };
  for (const type of ["keydown", "click"]) window.addEventListener(type, releaseSelectBox, { capture: true });
}
