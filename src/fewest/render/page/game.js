// What a game's page shows at each position.
const MAX_NAMED = 12;
const isLine = look.kind === "line";
const countMade = (path) => data.before.length + path.length;
const listReplies = (path) => JSON.stringify(path.map(({ branch }) => branch.reply));
const listEveryReply = (among) => sortNames([...new Set(among.flatMap((node) => node.branches.flatMap(({ reply }) => splitBoards(reply))))]);
const repliesOfGame = look.replies.length ? [] : listEveryReply(nodes);
const exceptions = new Set(data.exceptions.map((replies) => JSON.stringify(replies)));

function findSpan(node) {
  const numbers = listAnswers(node).map(Number);
  return [numbers.reduce((a, b) => Math.min(a, b)), numbers.reduce((a, b) => Math.max(a, b))];
}

function drawNumberLine(node, path) {
  const [low, high] = findSpan(node);
  const percent = (number) => `${(100 * number) / look.length}%`;
  const axis = make("div", "axis", make("div"));
  Object.assign(axis.firstChild.style, { left: percent(low - 1), width: percent(high - low + 1) });
  const mark = (className, sign, number) => (axis.appendChild(make("span", className, sign + number)).style.left = percent(number - 0.5));
  const last = path.at(-1)?.node.label ?? data.before.at(-1)?.[0];
  mark("guess", "▼", node.label);
  if (last) mark("last", "△", last);
  axis.setAttribute("aria-hidden", "true");
  return axis;
}

function describeCandidates(node) {
  if (isLine) return `The secret is from ${findSpan(node).join(" to ")}.`;
  const answers = node.count > MAX_NAMED ? [] : sortNames(listAnswers(node));
  if (answers.length !== node.count) return `${counted(node.count, "secret is", "secrets are")} still possible.`; // answers may not name them
  return answers.length === 1 ? `Only ${answers[0]} is still possible.` : `Still possible: ${answers.join(", ")}.`;
}

function describeCap(path) {
  const left = data.cap - countMade(path);
  return left > 0 ? `${counted(left, "guess", "guesses")} left to win in time.` : "It is too late to win in time, but this finishes the game.";
}

const gameView = {
  ask(node, path) {
    const made = countMade(path);
    if (isEnding(node)) return [make("p", "lead-in", `${node.isWin ? "Found" : "Known"} in ${counted(made, "guess", "guesses")}. The answer is`), make("p", "main", draw.guess(node.label))];
    const leadIn = make("p", "lead-in", made ? `Guess ${made + 1}` : "Start with this guess");
    if (look.kind === "tiles") return [make("p", "lead-in", `${leadIn.textContent}: `, bold(node.label))];
    return [leadIn, make("p", "main", draw.guess(node.label)), isLine ? drawNumberLine(node, path) : ""];
  },
  enter(node, path, answer, earlier) {
    const everyReply = data.has_tests ? listEveryReply(nodes.filter(({ label }) => label === node.label)) : repliesOfGame;
    const replies = node.branches.map(({ reply }) => splitBoards(reply));
    const listNext = (given) => [...new Set(replies.filter((pieces) => given.every((piece, at) => pieces[at] === piece)).map((pieces) => pieces[given.length]))];
    if (replies.every((pieces) => pieces.length > 1)) return enterBoards({ ...node, everyReply }, answer, earlier, listNext);
    if (!isLine || countMade(path)) return chooseEntry()({ ...node, everyReply }, answer, earlier);
    const goOn = makeButton("", (event) => answer(node.branches[0].reply, event), "Go on");
    goOn.dataset.reply = node.branches[0].reply;
    return [ask("A first guess tells nothing yet."), make("div", "choices", goOn)];
  },
  remark(node, path) {
    if (isEnding(node)) return [];
    return [
      describeCandidates(node) + (findWin(node) && node.count > 1 ? " This guess could be right." : ""),
      ...(exceptions.has(listReplies(path)) ? ["This guess is an exception to the rule."] : []),
      ...(data.cap === null ? [] : [describeCap(path)]),
      ...(countMade(path) ? [] : ["Have someone choose a secret, or think of one yourself. Make each guess, and enter its reply here."]),
    ];
  },
  describeMisfit: (reply, path) =>
    `No secret fits that reply. Check it${countMade(path) ? ". If it is right, an earlier reply may be wrong: tap one below to go back to it" : ""}.`,
  recall: ({ node, branch }, made) => (isLine && made === 0 ? [draw.guess(node.label)] : draw.move(node.label, branch.reply)),
  mark: markInTree,
};

for (const item of document.querySelectorAll("#fixed li")) item.replaceChildren(draw.guess(item.dataset.guess));
startTree();
startPlaying(gameView);
