// A press counts only if it began after its question had been on the screen long enough to read.
// Otherwise a double click, a held key or a quick correction would answer the next question unseen.
if (!window.cvicoreQuestion) {
  window.cvicoreQuestion = true;
  const READING_MS = 400;
  const REPLIES = '[class*="st-key-reply-"] button';
  const TEXT_FIELDS = "textarea, input:not([type=checkbox], [type=radio], [type=range], [type=file])";
  const buttonRow = () => document.querySelector(".st-key-answer-buttons");
  const replyButton = (name) => document.querySelector(`[class*="st-key-reply-${name}-"] button`);
  let question = {};
  let pressBegan = null;
  let lastWasUndo = false;

  // The buttons come after the cards, and each question has new ones.
  const noticeQuestion = () => {
    const row = buttonRow();
    const buttonKey = row?.lastElementChild?.className.match(/st-key-\S+/)?.[0];
    const cards = row && document.querySelector(".cvi-items")?.textContent;
    if (buttonKey === question.buttonKey && cards === question.cards) return;
    const shown = { buttonKey, cards, readAt: Infinity, isAnswered: false };
    question = shown;
    if (!row) return;
    row.ariaBusy = true;
    requestAnimationFrame(() => {
      shown.readAt = performance.now() + READING_MS;
      setTimeout(() => {
        if (question === shown) row.ariaBusy = false;
      }, READING_MS);
    });
  };
  new MutationObserver(noticeQuestion).observe(document.body, { subtree: true, childList: true, attributeFilter: ["class"] });
  noticeQuestion();

  const cancel = (event) => {
    event.stopImmediatePropagation();
    event.preventDefault();
  };

  const admit = (event, isUndo) => {
    const isRunning = document.querySelector('[data-testid="stApp"]').dataset.testScriptState !== "notRunning";
    const isRead = (pressBegan ?? event.timeStamp) >= question.readAt;
    // Taking back an answer needs no reading, but a second Undo would take back one that was not seen.
    const counts = (isRead || (isUndo && !lastWasUndo)) && !(question.isAnswered && isRunning);
    buttonRow().toggleAttribute("data-too-soon", !counts);
    if (counts) {
      question.isAnswered = true;
      lastWasUndo = isUndo;
    } else {
      cancel(event);
    }
  };

  // Streamlit's own shortcuts would bypass the check above, and stop while a switch has the focus.
  const buttonFor = (event) => {
    const hasControl = event.ctrlKey || event.metaKey;
    if (event.key === "Enter") return hasControl ? replyButton("Save") : null;
    if (hasControl || event.altKey || event.target.matches(TEXT_FIELDS)) return null;
    // On a keyboard with other letters, a key goes by its place.
    const letter = /^[a-z]$/i.test(event.key) ? event.key.toUpperCase() : event.code.match(/^Key([A-Z])$/)?.[1];
    return letter && replyButton(letter);
  };

  const onKey = (event) => {
    if (!buttonRow()) return;
    pressBegan = event.timeStamp;
    const button = buttonFor(event);
    const savesLabel = event.key === "Enter" && event.target.matches(".st-key-point-label input");
    const pressesButton = event.key === "Enter" && event.target.matches(REPLIES);
    if (event.repeat) {
      if (button || savesLabel || pressesButton) cancel(event);
    } else if (savesLabel) {
      admit(event, false);
    } else if (button) {
      cancel(event);
      button.click();
    }
  };

  const onClick = (event) => {
    const button = event.target.closest(REPLIES);
    if (button && buttonRow()) admit(event, buttonRow().lastElementChild.contains(button));
    pressBegan = null; // A screen reader clicks with no key or pointer.
  };

  window.addEventListener("pointerdown", (event) => (pressBegan = event.timeStamp), { capture: true });
  window.addEventListener("keydown", onKey, { capture: true });
  window.addEventListener("click", onClick, { capture: true });

  // The first box for a label is drawn a little after its question, since its script has to load.
  window.cvicoreFocusLabel = (framesLeft = 300) => {
    const box = document.querySelector(".st-key-point-label input");
    if (box) box.focus();
    else if (framesLeft) requestAnimationFrame(() => window.cvicoreFocusLabel(framesLeft - 1));
  };

  // A select box keeps the focus after a choice, and would take the next Y or N as typing.
  const releaseSelectBox = (event) => {
    const isChoice = event.type === "click" ? event.target.closest?.('[role="option"]') : event.key === "Enter";
    if (!isChoice || !buttonRow()) return;
    setTimeout(() => document.activeElement.closest('[data-testid="stSelectbox"]') && document.activeElement.blur(), 100);
  };
  for (const type of ["keydown", "click"]) window.addEventListener(type, releaseSelectBox, { capture: true });
}
