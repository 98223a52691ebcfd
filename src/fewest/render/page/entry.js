// The controls for a reply. Each function returns them, and calls `answer(reply, event)`. They start
// from `earlier`, a reply that is being corrected.
const MAX_FIXED_CHOICES = 8;
const TYPED_COLOURS = { B: "bw0-._x⬛⬜", Y: "y1🟨🟦🟪", G: "g2🟩🟧" };
const SHORTCODES = { black: "b", white: "b", yellow: "y", blue: "y", purple: "y", green: "g", orange: "g" };
const chooseEntry = () => (look.kind === "tiles" ? enterColours : look.counts.length > 1 ? enterCounts : enterChoice);
const ask = (question) => make("p", "ask", question);

// Where there are few replies, all are always offered, so that each keeps its place.
function enterChoice(node, answer, earlier) {
  const every = look.replies.length ? look.replies.map(([reply]) => reply) : node.everyReply;
  const offersAll = look.replies.length || every.length <= MAX_FIXED_CHOICES;
  const replies = offersAll ? every : sortNames(node.branches.map(({ reply }) => reply));
  const buttons = replies.map((reply) => {
    const button = makeButton(reply === earlier ? "earlier" : "", (event) => answer(reply, event), describeReply(reply));
    button.dataset.reply = reply;
    return button;
  });
  if (!offersAll) buttons.push(makeButton("", (event) => answer("\0", event), "Something else"));
  return [ask("What is the reply?"), make("div", "choices", ...buttons)];
}

function makeActions(node, answer, readReply, ...others) {
  const next = Object.assign(make("button", "", "Next"), { type: "submit", onclick: (event) => answer(readReply(), event) });
  const win = makeButton("", (event) => answer(look.win, event), "That’s it!");
  return make("div", "actions", ...others, next, win);
}

function enterCounts(node, answer, earlier) {
  const counts = look.counts.map((_, at) => Number(earlier?.split(",")[at] ?? 0));
  const typed = labelled(Object.assign(make("input"), { id: "typed", placeholder: "1,0", inputMode: "numeric" }), "Or type the two counts");
  const outputs = look.counts.map(([, name], at) => labelled(make("output", "", `${counts[at]}`), name));
  const setCount = (at, count) => (outputs[at].value = counts[at] = Math.min(Math.max(count, 0), look.length));
  const counters = look.counts.map(([, name], at) => {
    const stepBy = (sign, change, label) => labelled(makeButton("", () => ((typed.value = ""), setCount(at, counts[at] + change)), sign), `${label} ${name}`);
    const pin = look.kind === "pegs" ? make("span", `pin ${at ? "white" : "black"}`) : "";
    return make("div", "counter", pin, ` ${name}`, make("div", "", stepBy("−", -1, "Fewer"), outputs[at], stepBy("+", 1, "More")));
  });
  const readTyped = () => (typed.value.match(/^\s*(\d+)[\s,.-]+(\d+)\s*$/) ?? typed.value.match(/^(\d)(\d)$/))?.slice(1).map(Number);
  typed.oninput = () => readTyped()?.forEach((count, at) => setCount(at, count));
  function answerIfWhole(reply, event) {
    if (reply === look.win || !typed.value.trim()) return answer(reply, event);
    if (readTyped()) return answer(readTyped().join(","), event);
    byId("misfit").textContent = `“${typed.value}” is not two counts. Type them as in 1,0.`;
  }
  return [make("div", "counters", ...counters), makeActions(node, answerIfWhole, () => counts.join(","), typed)];
}

function enterColours(node, answer, earlier) {
  const letters = splitLetters(node.label);
  const colours = letters.map((_, at) => earlier?.[at] ?? "B");
  const typed = labelled(Object.assign(make("input"), { id: "typed", placeholder: "bygbb…", autocapitalize: "none", spellcheck: false }), "Or type the colours: g, y or b for each letter");
  const keys = letters.map((_, at) =>
    makeButton("", () => {
      colours[at] = { B: "Y", Y: "G", G: "B" }[colours[at]];
      typed.value = "";
      paint();
    }),
  );
  function paint() {
    keys.forEach((key, at) => {
      key.className = `tile ${colours[at]}`;
      key.replaceChildren(bold(letters[at]), make("small", "", TILE_WORDS[colours[at]]));
      labelled(key, `Letter ${at + 1}, ${letters[at]}: ${TILE_WORDS[colours[at]]}`);
    });
  }
  const listSigns = (text) => [...text.replace(/:(?:large_)?([a-z]+)(?:_large)?_square:/g, (code, name) => SHORTCODES[name] ?? code).replace(/[\s,\ufe0e\ufe0f]/g, "")];
  const readTyped = () => listSigns(typed.value.toLowerCase()).map((sign) => Object.keys(TYPED_COLOURS).find((colour) => TYPED_COLOURS[colour].includes(sign)));
  typed.oninput = () => {
    const read = readTyped();
    letters.forEach((_, at) => (colours[at] = read[at] ?? "B"));
    paint();
  };
  function answerIfWhole(reply, event) {
    const read = readTyped();
    if (reply === look.win || !read.length || (read.length === letters.length && read.every(Boolean))) return answer(reply, event);
    byId("misfit").textContent = `“${typed.value}” is not ${letters.length} colours. Type g for green, y for yellow and b for grey.`;
  }
  paint();
  return [inWritingOrder(make("div", "keys", ...keys)), make("p", "quiet", "Tap a letter to change its colour, or type g, y and b."), makeActions(node, answerIfWhole, () => colours.join(""), typed)];
}

// Asks about each open board in turn. `listNext(pieces)` gives the next one's possible replies, or null for any.
function enterBoards(node, answer, earlier, listNext, given = []) {
  const skipEnded = (pieces) => (pieces.length < look.boards && listNext(pieces)?.every(hasEnded) ? skipEnded([...pieces, ENDED]) : pieces);
  const show = (pieces) => byId("entry").replaceChildren(...enterBoards(node, answer, earlier, listNext, pieces));
  const before = skipEnded(given);
  const possible = listNext(before);
  function take(piece, event) {
    if (possible && !possible.includes(piece)) return answer("\0", event);
    const pieces = skipEnded([...before, piece]);
    if (pieces.length === look.boards) return answer(pieces.join("/"), event);
    byId("misfit").textContent = "";
    show(pieces);
    (byId("typed") ?? byId("entry").querySelector(".choices button")).focus();
  }
  const heading = make("p", "ask board", bold(`Board ${before.length + 1}`));
  if (given.length) heading.append(" ", makeButton("", () => show([]), "Enter them again"));
  const board = { ...node, branches: possible?.map((reply) => ({ reply })) };
  return [heading, ...chooseEntry()(board, take, earlier && splitBoards(earlier)[before.length])];
}

// Typing goes to the reply without a click, and one Enter gives it.
addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || target.closest("input, select") || !byId("typed")?.offsetParent) return;
  if (/^[^ ]$/u.test(key)) byId("typed").focus();
  if (key !== "Enter" || !target.matches("body, #now, .tile")) return;
  event.preventDefault();
  byId("entry").querySelector("[type=submit]").click();
});
