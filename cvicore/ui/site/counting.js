// Stands in for the server of the board: lesson.py and arrangement.py, in the browser. board.js and address.js come first.

// As Python writes it, which rounds an exact half to the even digit.
function fixed(value, digits) {
  const isHalf = (value * 2 ** (digits + 1)) % 2 === 1;
  return isHalf ? value.toLocaleString("en", { maximumFractionDigits: digits, roundingMode: "halfEven" }) : value.toFixed(digits);
}

function scoreText(value) {
  const size = Math.abs(value);
  return (value < 0 ? "−" : "") + (size && size < 0.0005 ? size.toExponential(1).replace("e-", "e-0") : fixed(size, 3));
}

function countedLesson(classes, clusters, { names, challenges, sentences }) {
  const table = [...new Set(classes)].map(() => [...new Set(clusters)].fill(0));
  const counts = [0, 0, 0, 0];
  let kinds = "";
  [...classes].forEach((letter, a) => {
    table[letter.charCodeAt(0) - "a".charCodeAt(0)][names.indexOf(clusters[a])]++;
    for (let b = 0; b < a; b++) {
      const kind = 2 * (letter !== classes[b]) + (clusters[a] !== clusters[b]);
      counts[kind]++;
      kinds += kind;
    }
  });
  const [[k11, k10, k01, k00], total] = [counts, kinds.length];
  const isPerfect = !k10 && !k01;
  const scores = {
    RI: (k11 + k00) / total,
    JI: isPerfect ? 1 : k11 / (k11 + k10 + k01),
    ARI: isPerfect ? 1 : (2 * (k11 * k00 - k10 * k01)) / ((k11 + k10) * (k10 + k00) + (k11 + k01) * (k01 + k00)),
  };
  const shown = Object.values(scores).map(scoreText);
  const filling = [total, k11 + k00, ...shown];
  const passes = (limits, sign) => Object.entries(limits).every(([symbol, limit]) => sign * scores[symbol] > sign * limit);
  return {
    kinds,
    table,
    terms: { k11, k10, k01, k00, E: fixed(((k11 + k10) * (k11 + k01)) / total, 2) },
    scores: shown,
    sentence: sentences[0].replaceAll("{}", () => filling.shift()) + (isPerfect && !(k11 * k00) ? sentences[1] : ""),
    met: challenges.flatMap(([, , above, below], at) => (passes(above, 1) && passes(below, -1) ? [at] : [])),
  };
}

function renamed(labels, alphabet) {
  const used = [...new Set(labels)].sort();
  return [...labels].map((label) => alphabet[used.indexOf(label)]).join("");
}

function shuffled(items) {
  return [...items].map((item) => [Math.random(), item]).sort(([a], [b]) => a - b).map(([, item]) => item);
}

// What each button leads to.
function actionsFrom(classes, clusters, { names, start, truths }) {
  const to = (labels) => `${classes}-${renamed(labels, names)}`;
  const members = (name) => [...clusters].flatMap((own, at) => (own === name ? [at] : []));
  const bySize = [...new Set(clusters)].sort((a, b) => members(b).length - members(a).length);
  const smallest = bySize.slice(-2).sort();
  const leaving = shuffled(members(bySize[0])).slice(0, members(bySize[0]).length >> 1);
  const isSkewed = classes === truths[1];
  let drawn = clusters;
  while (drawn === clusters && bySize.length > 1) drawn = shuffled(clusters).join("");
  return Object.entries({
    Shuffle: to(drawn),
    "Merge two": to(clusters.replaceAll(smallest.at(-1), smallest[0])),
    "Split one": to([...clusters].map((name, at) => (leaving.includes(at) ? `${name}+` : name))),
    "All alone": to(names.slice(0, classes.length)),
    "All together": to("0".repeat(classes.length)),
    "Match the truth": to(classes),
    [isSkewed ? "Even truth" : "Skewed truth"]: `${truths[isSkewed ? 0 : 1]}-${classes.length === start[0].length ? clusters : start[1]}`,
    "Start again": start.join("-"),
  });
}

function linkedArrangement({ names, start, room: [mostObjects, mostClasses] }) {
  const classes = query().get("classes") ?? start[0];
  const clusters = query().get("clusters") ?? (classes.length === start[0].length ? start[1] : classes);
  const fits = classes.length === clusters.length && classes.length > 1 && classes.length <= mostObjects && new Set(classes).size <= mostClasses;
  if (!fits) return null;
  const letters = renamed(classes.split(""), "abcdefghijklmnopqrstuvwxyz");
  const order = [...letters].map((_, at) => at).sort((a, b) => letters[a].localeCompare(letters[b]));
  return [order.map((at) => letters[at]).join(""), renamed(order.map((at) => clusters[at]), names)];
}

function serve(parentElement, data) {
  const note = noteAtEndOf(parentElement);
  function show([classes, clusters], answers) {
    const now = `${classes}-${clusters}`;
    const sent = { ...data, now, answers, lessons: { [now]: countedLesson(classes, clusters, data) }, actions: actionsFrom(classes, clusters, data) };
    mount({ parentElement, data: sent, setStateValue: (_, { to, number }) => {
      const [classes, clusters] = to.split("-");
      keepInAddress({ classes, clusters });
      note.textContent = "";
      show([classes, clusters], number);
    } });
  }
  const linked = linkedArrangement(data);
  const [mostObjects, mostClasses] = data.room;
  if (!linked) note.textContent = `The link's arrangement cannot be shown. It needs a class and a cluster for each of 2 to ${mostObjects} objects, in at most ${mostClasses} classes.`;
  show(linked ?? data.start, 0);
}
