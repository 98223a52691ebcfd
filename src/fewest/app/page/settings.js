// Choosing a game and its rules.
const GAME_NAMES = { wordle: "Wordle", mastermind: "Mastermind", "bulls-and-cows": "Bulls and Cows", tower: "The tower", "hotter-colder": "Hotter Colder", own: data.own };
const OBJECTIVES = { worst: "Fewest guesses at worst", average: "Fewest guesses on average", losses: "Best chance within the limit", size: "Smallest strategy", mixed: "Best against a mind reader" };
const RULES = { any: "Any guess", consistent: "Only guesses that could be right", hard: "Wordle’s hard mode" };
const CAPTIONS = {
  n: "Numbers", colors: "Colours (a number, or names)", count: "Count the placed or misplaced", repeats: "Colours may repeat", whites: "White pegs",
  guess_repeats: "Guesses may repeat a symbol", lowest: "Lowest digit", leading_zero: "A first digit may be 0", language: "Language (such as es)", length: "Letters", accents: "Accents count",
};
const UNITS = { worst: "guesses at worst", average: "guesses over all secrets", losses: "lost", size: "steps", mixed: "guesses on the hardest secret" };
const NUMBERS = { max_guesses: ["Limit on guesses", "none"], boards: ["Boards", "1"], lies: ["Lies allowed", "0"] };

function readQuestion(choices) {
  const game = choices.get("game") ?? (data.own ? "own" : readPlace().screen === "solve" ? "mastermind" : "wordle");
  const isWordle = game === "wordle" && !Number(choices.get("lies"));
  const parameters = [...choices].filter(([name]) => name.startsWith("p.")).map(([name, value]) => [name.slice(2), value]);
  const question = { game, parameters, objective: choices.get("objective") ?? (isWordle ? "average" : "worst"), rule: choices.get("rule") ?? "any" };
  for (const name in NUMBERS) if (/^\d+$/.test(choices.get(name))) question[name] = Number(choices.get(name));
  return { ...question, moves: choices.getAll("move") };
}

function drawParameter([name, usual], given) {
  const value = given.get(name) ?? "";
  if (name === "guess_repeats") return field(`p.${name}`, CAPTIONS[name], makeSelect({ "": "only if secrets may", true: "yes" }, value));
  const control = typeof usual === "boolean" ? makeSelect({ "": usual ? "yes" : "no", [!usual]: usual ? "no" : "yes" }, value) : makeInput(value, { placeholder: usual ?? "" });
  return field(`p.${name}`, CAPTIONS[name] ?? name[0].toUpperCase() + name.slice(1), control);
}

// A field changes as the pointer goes down elsewhere. To draw the screen then would lose the click.
let isPressing = false;
addEventListener("pointerdown", () => (isPressing = true), true);
addEventListener("pointerup", () => (isPressing = false), true);
addEventListener("pointercancel", () => (isPressing = false), true);

function goAfterClick(changes) {
  if (!isPressing || document.activeElement?.localName === "select") return go(changes);
  history.pushState(null, "", writePlace(changes));
  addEventListener("pointerup", (event) => setTimeout(render, 0, event), { once: true });
}

// Any change starts the game again.
function drawSettings(question, ...more) {
  const parameters = Object.entries(data.games[question.game] ?? {});
  const rules = Object.fromEntries(Object.entries(RULES).filter(([rule]) => rule !== "hard" || ["wordle", "own"].includes(question.game)));
  const games = Object.fromEntries(Object.entries(GAME_NAMES).filter(([name]) => name in data.games));
  const numbers = Object.entries(NUMBERS).map(([name, [label, placeholder]]) => field(name, label, makeInput(question[name] ?? "", { placeholder, inputMode: "numeric" })));
  const options = make(
    "details",
    "",
    make("summary", "", "Sizes, house rules, boards and lies"),
    make("div", "fields", ...parameters.map((each) => drawParameter(each, new Map(question.parameters))), field("rule", "Legal guesses", makeSelect(rules, question.rule)), ...numbers),
  );
  const isChanging = Boolean(document.activeElement?.closest("#settings"));
  const hasBegun = ["move", "job"].some((name) => readPlace().choices.has(name));
  options.open = (isChanging || !hasBegun) && Boolean(byId("settings")?.querySelector("details details").open);
  const main = [field("game", "Game", makeSelect(games, question.game)), field("objective", "Aim", makeSelect(OBJECTIVES, question.objective)), ...more];
  const summary = make("summary", "", withId("game-title", bold(games[question.game] ?? "")), make("small", "", ` ${OBJECTIVES[question.objective] ?? ""}`));
  const all = make("details", "", summary, make("div", "fields", ...main), options, withId("rules", make("div", "quiet")));
  all.open = isChanging || !hasBegun; // out of the way, once it has begun
  const form = withId("settings", make("form", "card", all));
  form.onsubmit = (event) => event.preventDefault();
  form.onchange = ({ target: { name, value } }) => {
    if (name in NUMBERS && !/^\d{0,6}$/.test(value.trim())) return complain(name, `“${value}” must be a whole number.`);
    if (name === "game") location.hash = `#/${readPlace().screen}?game=${value}`;
    else goAfterClick({ [name]: value.trim() || null, move: null, job: null, proof: null });
  };
  return labelled(form, "Settings");
}

// The setting that a refusal is about: the first that it names, or else the one changed last.
function blameSetting(message) {
  const { choices } = readPlace();
  const chosen = [...choices.keys()].filter((name) => name !== "game" && byId(`error-${name}`)).reverse();
  const isNamed = (name) => new RegExp(`\\b${name.replace("p.", "").replace("_", ".")}`, "i").test(message);
  complain(/max.guesses|limit on guesses|within \d+ guess/i.test(message) ? "max_guesses" : (chosen.find(isNamed) ?? chosen[0] ?? "game"), message);
}

async function loadGame({ game, parameters, lies, boards }) {
  return query("describe", { game, parameters, lies, boards }, "Loading the game…");
}

function useGame(described) {
  look = described.look;
  byId("game-title").textContent = look.title;
  byId("rules").replaceChildren(...paragraphs([look.rules, ...described.notes.map((note) => note.replace(/[:.]? ?answers=FILE gives another/, ""))]));
}
