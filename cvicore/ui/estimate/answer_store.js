// Keeps the visitor's answers in this browser. What is stored starts with a line that names its writer.
// Text from an earlier visit or another tab is never overwritten before Python has merged it.
const NEEDS_EVERY_ANSWER = '[data-testid="stDownloadButton"] button, .st-key-delete-sample button';

class AnswerMirror {
  constructor(parent) {
    const listen = (type, listener) => addEventListener(type, (event) => parent.isConnected && listener(event), { capture: true });
    listen("focus", (event) => event.target === window && this.catchUp());
    listen("click", (event) => this.holdUntilCaughtUp(event));
  }

  update(data, trigger) {
    Object.assign(this, { data, trigger });
    if (!this.catchUp()) this.write();
  }

  // What another visit has stored, if Python has not merged it yet.
  unmerged() {
    const { slot, session, merged } = this.data;
    try {
      const stored = localStorage.getItem(slot) ?? "";
      const [stamp] = stored.split("\n", 1);
      return stamp.startsWith(session) || stamp === merged ? "" : stored;
    } catch {
      return ""; // Storage is switched off, which `write` reports.
    }
  }

  // Returns whether this tab was behind.
  catchUp() {
    const stored = this.unmerged();
    if (stored) this.trigger("found", stored);
    return Boolean(stored);
  }

  write() {
    const { slot, session, text } = this.data;
    try {
      const stored = localStorage.getItem(slot) ?? "";
      if (!text) localStorage.removeItem(slot);
      else if (stored.slice(stored.indexOf("\n") + 1) !== text) localStorage.setItem(slot, `${session} ${Date.now()}\n${text}`);
    } catch {
      // Storage is full or switched off.
      if (text && window.cvicoreToldOfFailure !== session) this.trigger("failed", true);
      if (text) window.cvicoreToldOfFailure = session;
    }
  }

  // The button is pressed again on the renewed page. By then, Delete may be waiting for a confirmation.
  holdUntilCaughtUp(event) {
    const label = event.target.closest(NEEDS_EVERY_ANSWER)?.textContent;
    if (!label) return;
    const mergedBefore = this.data.merged;
    const isRunning = () => document.querySelector('[data-testid="stApp"]').dataset.testScriptState !== "notRunning";
    const isBehind = this.catchUp();
    // A run that is under way may be the one that takes in another tab's answers.
    if (!isBehind && !isRunning()) return;
    event.stopImmediatePropagation();
    event.preventDefault();
    clearInterval(this.waiting);
    this.waiting = setInterval(() => {
      if (isRunning() || (this.unmerged() && this.data.merged === mergedBefore)) return;
      clearInterval(this.waiting);
      [...document.querySelectorAll(NEEDS_EVERY_ANSWER)].find((button) => button.textContent === label)?.click();
    }, 50);
  }
}

export default function ({ parentElement, data, setTriggerValue }) {
  parentElement.mirror ??= new AnswerMirror(parentElement);
  parentElement.mirror.update(data, setTriggerValue);
}
