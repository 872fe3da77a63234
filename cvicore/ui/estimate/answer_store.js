// Keeps the visitor's answers in this browser. What is stored starts with a line that names its writer.
// Text from an earlier visit or another tab is never overwritten before Python has merged it.
export default function ({ data: { slot, session, merged, text }, setTriggerValue }) {
  try {
    const stored = localStorage.getItem(slot) ?? "";
    const [stamp] = stored.split("\n", 1);
    if (stored && !stamp.startsWith(session) && stamp !== merged) setTriggerValue("found", stored);
    else if (!text) localStorage.removeItem(slot);
    else if (stored.slice(stamp.length + 1) !== text) localStorage.setItem(slot, `${session} ${Date.now()}\n${text}`);
  } catch {
    // Storage is full or switched off.
    if (text && window.cvicoreToldOfFailure !== session) setTriggerValue("failed", true);
    if (text) window.cvicoreToldOfFailure = session;
  }
}
