// The controls for a reply. Each function returns them, and calls `answer(reply, event)`.
const MAX_FIXED_CHOICES = 8;
const TYPED_COLOURS = { B: "bw0-._x⬛⬜", Y: "y1🟨🟦🟪", G: "g2🟩🟧" };
const SHORTCODES = { black: "b", white: "b", yellow: "y", blue: "y", purple: "y", green: "g", orange: "g" };
const everyReply = look.replies.length ? look.replies.map(([reply]) => reply) : sortNames([...new Set(nodes.flatMap((node) => node.branches.flatMap(({ reply }) => splitBoards(reply))))]);

const ask = (question) => make("p", "ask", question);

// Where there are few replies, all are always offered, so that each keeps its place.
function enterChoice(node, answer) {
  const offersAll = look.replies.length || everyReply.length <= MAX_FIXED_CHOICES;
  const replies = offersAll ? everyReply : sortNames(node.branches.map(({ reply }) => reply));
  const buttons = replies.map((reply) => {
    const button = makeButton("", (event) => answer(reply, event), describeReply(reply));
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

function enterCounts(node, answer) {
  const counts = look.counts.map(() => 0);
  const counters = look.counts.map(([, name], at) => {
    const shown = labelled(make("output", "", "0"), name);
    const stepBy = (sign, change, label) =>
      labelled(makeButton("", () => (shown.value = counts[at] = Math.min(Math.max(counts[at] + change, 0), look.length)), sign), `${label} ${name}`);
    const pin = look.kind === "pegs" ? make("span", `pin ${at ? "white" : "black"}`) : "";
    return make("div", "counter", pin, ` ${name}`, make("div", "", stepBy("−", -1, "Fewer"), shown, stepBy("+", 1, "More")));
  });
  return [make("div", "counters", ...counters), makeActions(node, answer, () => counts.join(","))];
}

function enterColours(node, answer) {
  const letters = splitLetters(node.label);
  const colours = letters.map(() => "B");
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

// Asks about each open board in turn, with the controls that `enter` makes for one.
function enterBoards(node, answer, enter, given = []) {
  const fitting = node.branches.map(({ reply }) => splitBoards(reply)).filter((pieces) => given.every((piece, at) => pieces[at] === piece));
  const possible = [...new Set(fitting.map((pieces) => pieces[given.length]))];
  if (possible.every(hasEnded)) return enterBoards(node, answer, enter, [...given, ENDED]);
  function take(piece, event) {
    if (!possible.includes(piece)) return answer("\0", event);
    const sofar = [...given, piece];
    const rests = new Set(fitting.filter((pieces) => pieces[given.length] === piece).flatMap((pieces) => pieces.slice(sofar.length)));
    if ([...rests].every(hasEnded)) return answer(Array.from({ length: look.boards }, (_, at) => sofar[at] ?? ENDED).join("/"), event);
    byId("misfit").textContent = "";
    byId("entry").replaceChildren(...enterBoards(node, answer, enter, sofar));
    byId("entry").querySelector("#typed, button").focus();
  }
  const board = { label: node.label, branches: possible.map((reply) => ({ reply })) };
  const heading = make("p", "ask board", bold(`Board ${given.length + 1}`));
  if (given.length) heading.append(" ", makeButton("", () => byId("entry").replaceChildren(...enterBoards(node, answer, enter)), "Enter them again"));
  return [heading, ...enter(board, take)];
}
