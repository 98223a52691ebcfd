// The screens. Each fills its box, which is thrown away as soon as the address changes.
const TASKS = {
  advice: ["Get advice", "Playing Wordle or Mastermind? Enter your guesses, and see the best one to make next."],
  play: ["Play", "Take on an opponent that gives the worst reply it can, with hints and a review."],
  review: ["Review a game", "Enter a game that you played elsewhere. See which moves were skill, and which were luck."],
  solve: ["Solve", "Find the best strategy for a game, and have the proof checked."],
  key: ["Make a key", "Turn a table of things and their features into an identification key."],
};

// Draws the settings at once, and the rest once the game has loaded.
async function openGame(box, choices, ...more) {
  const question = readQuestion(choices);
  box.append(drawSettings(question, ...more));
  const described = await loadGame(question);
  if (!box.isConnected) throw new Refusal();
  useGame(described);
  return question;
}

const makeNow = (...children) => Object.assign(withId("now", make("div", "", ...children)), { tabIndex: -1, role: "status" });
const columns = (left, right) => make("div", "columns", make("div", "", ...left), make("div", "", ...right));

const SCREENS = {
  async advice(box, choices) {
    const question = await openGame(box, choices);
    const advice = await query("advise", question);
    if (!box.isConnected) return;
    const isOver = advice.guess === null;
    const entry = isOver ? [link(writePlace({ graded: "yes" }, "review"), "button", "Review this game")] : drawEntry(question, advice.guess, (longer) => query("advise", longer));
    const remarks = withId("remarks", make("div", "", ...paragraphs(isOver ? [] : [...advice.lines, ...advice.warnings])));
    if (advice.names?.length) remarks.append(make("details", "", make("summary", "", "List the candidates"), make("p", "", advice.names.join(", "))));
    box.append(columns([card("", makeNow(...drawAdvice(advice)), ...entry, remarks)], [drawHistory(advice.moves, question), drawRanking(advice)]));
    showCommand(advice.command);
  },

  async play(box, choices) {
    const oracle = choices.get("oracle") ?? "adversary";
    const opponent = field("oracle", "Opponent", makeSelect({ adversary: "The worst replies", random: "A random secret" }, oracle));
    const question = await openGame(box, choices, opponent);
    if (!/^\d{1,9}$/.test(choices.get("seed"))) note({ seed: Math.floor(Math.random() * 1e9) });
    const match = { ...question, oracle, seed: Number(readPlace().choices.get("seed")) };
    const state = await query("play", match);
    if (!box.isConnected) return;
    showCommand(state.command);
    const history = drawHistory(state.moves, question);
    if (state.over || (choices.has("graded") && state.moves.length)) {
      const again = primary("Play again", () => go({ move: null, graded: null, seed: null }));
      box.append(columns([card("", makeNow(...paragraphs(state.over ? state.lines : ["You gave up.", ...state.lines], "main")), again)], [history]));
      if (state.moves.length) box.append(...drawReview(await query("review", question, "Reviewing the game…")));
      return;
    }
    const [guess, hint] = [makeInput(""), Object.assign(make("div"), { id: "hint", role: "status" })];
    const showHint = catching(
      (message) => complain("guess", message),
      async () => {
        const advice = await query("advise", question);
        hint.replaceChildren(...drawAdvice(advice), ...paragraphs(advice.lines, "quiet"));
        Object.assign(guess, { value: advice.guess }).focus();
      },
    );
    const giveUp = state.moves.length ? makeButton("", () => go({ graded: "yes" }), "Give up") : "";
    const last = state.moves.at(-1);
    const now = makeNow(last && !(look.kind === "line" && state.moves.length === 1) ? make("p", "last", ...draw.move(...last)) : "");
    const form = make("form", "card", now, field("guess", `Guess ${state.moves.length + 1}`, guess), make("p", "tools", primary("Guess"), makeButton("", showHint, "Hint"), giveUp), hint);
    form.onsubmit = catching(
      (message) => complain("guess", message),
      async () => guess.value.trim() && go({ graded: null, move: (await query("play", { ...match, guess: guess.value })).moves.map((move) => move.join("=")) }),
    );
    box.append(columns([form], [history]));
  },

  async review(box, choices) {
    const question = await openGame(box, choices);
    const { moves, over, command } = await query("follow", question);
    if (!box.isConnected) return;
    showCommand(moves.length ? command : null);
    if (moves.length && (over || choices.has("graded"))) {
      box.append(make("p", "tools", makeButton("", () => go({ graded: null, move: question.moves.slice(0, over ? -1 : undefined) }), "Change the moves"), makeButton("", () => go({ graded: null, move: null }), "Review another game")));
      return box.append(...drawReview(await query("review", question, "Reviewing the game…")));
    }
    const grade = moves.length ? make("p", "", primary("Review these moves", () => go({ graded: "yes" }))) : "";
    const entry = drawEntry(question, null, (longer) => query("follow", longer));
    box.append(columns([card(`Enter move ${moves.length + 1}`, ...entry, grade)], [drawHistory(moves, question)]));
  },

  async solve(box, choices) {
    const question = { ...(await openGame(box, choices)), moves: [] };
    const { command } = await query("preview", question, "Loading the game…");
    if (box.isConnected) showCommand(command);
    const start = (task, name) => catching((message) => complain("start", message), async () => go({ proof: null, [name]: await call(`/start/${task}`, { ...readQuestion(readPlace().choices), moves: [] }) }));
    const [job, proof, progress] = [choices.get("job"), choices.get("proof"), make("div")];
    box.append(card("", job ? progress : primary("Solve", start("solve", "job")), makeAlert("error-start")));
    if (!job) return;
    const result = await watch(job, progress, UNITS[question.objective]);
    if (!box.isConnected) return;
    if (!result?.optimal) progress.append(make("p", "", makeButton("", start("solve", "job"), "Start again")));
    const checking = make("div", "", primary("Check the proof", start("prove", "proof")), make("p", "quiet", "A separate checker reads the proof, and replays the strategy on every secret."));
    if (result?.optimal) box.append(card("Why nothing is better", checking));
    if (result?.files.length) box.append(drawFrame(job, "strategy.html", "The strategy"));
    if (result?.optimal && proof) await watch(proof, checking);
  },

  async key(box, choices) {
    box.append(drawDropZone());
    if (!choices.has("upload")) return;
    const question = readTableQuestion(choices);
    const table = await query("table", { ...question, title: "" }, "Reading the table…");
    if (!box.isConnected) return;
    box.append(drawTable(table, question));
    if ("fault" in table) return showTableFault(table);
    showCommand(table.command);
    if (!choices.has("job")) return;
    const progress = make("div");
    box.append(card("The key", progress));
    if ((await watch(choices.get("job"), progress))?.files.length) box.append(drawFrame(choices.get("job"), "key.html", "Try it"));
  },
};

function drawHome(box) {
  const tasks = Object.entries(TASKS).map(([name, [title, words]]) => link(`#/${name}`, "card task", make("h2", "", title), make("p", "", words)));
  box.append(make("p", "motto", "How few guesses are enough? Find the best strategy for a guessing game, with a proof that none is better."), make("div", "tasks", ...tasks));
}

// A refusal that no form has caught: the moves of the address may not fit, or else a setting is wrong.
function showRefusal(box, message) {
  if (!box.isConnected) return;
  if (readPlace().screen === "key") return complain("file", message);
  if (!readPlace().choices.has("move")) return blameSetting(message);
  box.append(card("", makeAlert("misfit", message), makeButton("", () => go({ move: readPlace().choices.getAll("move").slice(0, -1) }), "Undo the last move")));
}

async function render(event) {
  const { screen, choices } = readPlace();
  const [box, focused] = [make("div"), document.activeElement?.matches("#settings *, #table *") && document.activeElement.id];
  const wasInGuess = event?.type === "pointerup" && document.activeElement.id === "field-guess";
  const game = new URLSearchParams([...choices].filter(([name]) => /^(game|p\..*|rule|boards|lies)$/.test(name)));
  for (const tab of byId("screens").children) {
    const name = tab.hash.slice(2).split("?")[0];
    tab.ariaCurrent = name === screen ? "page" : null;
    tab.hash = `#/${name}${game.size && name && name !== "key" ? `?${game}` : ""}`;
  }
  const isKnown = Object.hasOwn(SCREENS, screen);
  document.title = isKnown ? `${TASKS[screen][0]} · fewest` : "fewest";
  showCommand();
  // The settings are drawn before the old ones go, to keep them open or closed.
  const drawn = isKnown ? catching((message) => showRefusal(box, message), () => SCREENS[screen](box, choices))() : drawHome(box);
  byId("screen").replaceChildren(box);
  if (event) (byId(focused) ?? byId("screen")).focus({ preventScroll: true });
  await drawn;
  if (!box.isConnected || !event || !["screen", ""].includes(document.activeElement.id)) return;
  const guess = screen === "advice" && !wasInGuess ? null : byId("field-guess");
  (byId(focused) ?? guess ?? byId("now"))?.focus({ preventScroll: !choices.has("move") });
}

addEventListener("hashchange", render);
render();
