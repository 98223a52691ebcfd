// How guesses and replies are drawn. Every colour also has a letter, a number or a word.
let { look } = data; // the app changes it with the game
const SYMBOL_COLOURS = ["#f28e82", "#8ec5f2", "#f7dc6f", "#93d9a3", "#cfa8ee", "#f8b878", "#9de3e0", "#f5b0d5", "#d5d5d5", "#cddc7b"];
const TILE_WORDS = { B: "grey", Y: "yellow", G: "green" };
const SQUARE_COLOURS = { B: "#d5d7db", Y: "#f4d35e", G: "#6cc48b" };
const MAX_PINS = 8;

const escapeLetters = (text) => [...text].map((letter) => `\\u{${letter.codePointAt(0).toString(16)}}`).join("");
const makeTilePattern = () => new RegExp(`(?:${[...(look.groups ?? []).map(escapeLetters), "."].join("|")})${look.splits_marks ? "" : "\\p{M}*"}`, "gsu");
const splitLetters = (word) => word.match(makeTilePattern()) ?? [];
// Hebrew and Arabic words run from the right.
const inWritingOrder = (element) => Object.assign(element, look.kind === "tiles" && { dir: "auto" });
const row = (label, cells) => labelled(inWritingOrder(make("span", `row ${look.kind}`, ...cells)), label, "img");
const bold = (label) => make("b", "", label);

// A reply has a piece for each board, unless the game's own replies have slashes too.
const ENDED = "-";
const splitBoards = (reply) => (look.boards > 1 && reply.split("/").length === look.boards ? reply.split("/") : [reply]);
const hasEnded = (piece) => look.boards > 1 && piece === ENDED;
const describeReply = (reply) => splitBoards(reply).map((piece) => (hasEnded(piece) ? piece : describePiece(piece))).join(" / ");

function drawByBoard(reply, drawPiece) {
  const pieces = splitBoards(reply).map((piece) => (hasEnded(piece) ? piece : drawPiece(piece)));
  return pieces.length > 1 ? make("span", "", ...pieces.flatMap((piece, at) => (at ? [" / ", piece] : [piece]))) : pieces[0];
}

function describePiece(reply) {
  if (look.kind === "tiles") return [...reply].map((colour) => TILE_WORDS[colour]).join(", ");
  if (!look.counts.length) return new Map(look.replies).get(reply) ?? reply;
  return reply.split(",").map((count, at) => counted(Number(count), ...look.counts[at])).join(", ");
}

// A peg called "red" is red. One whose name is no colour takes the next of ours.
function paintByName(cell, name, number) {
  const colour = name.replaceAll("_", "");
  const isColour = /^[a-z]+$/i.test(colour) && CSS.supports("color", colour);
  cell.style.background = isColour ? colour : SYMBOL_COLOURS[number % SYMBOL_COLOURS.length];
  cell.classList.add("named");
  cell.title = name;
}

const splitSymbols = (label) => (label.includes("-") || look.colours.some(([each]) => each === label) ? label.split("-") : [...label]);

function symbols(label) {
  const cells = splitSymbols(label).map((symbol) => {
    const cell = make("span", "cell", symbol);
    const name = new Map(look.colours).get(symbol);
    if (name) paintByName(cell, name, look.colours.findIndex(([each]) => each === symbol));
    else if (look.kind !== "digits") cell.style.background = SYMBOL_COLOURS[(Number(symbol) + 9 || symbol.charCodeAt(0) + 5) % SYMBOL_COLOURS.length];
    return cell;
  });
  return row(label, cells);
}

const tiles = (word, reply = "") =>
  row(word, splitLetters(word).map((letter, at) => make("span", `cell ${reply[at] in TILE_WORDS ? reply[at] : ""}`, letter)));

// One element, as a tree has thousands.
function squares(reply) {
  const element = make("span", "squares", reply);
  const edge = (at) => `${(100 * at) / reply.length}%`;
  const bands = [...reply].map((colour, at) => `${SQUARE_COLOURS[colour]} ${edge(at)} ${edge(at + 1)}`);
  element.style.background = `linear-gradient(90deg, ${bands})`;
  return element;
}

function pins(reply) {
  const [blacks, whites = 0] = reply.split(",").map(Number);
  const some = (count, colour) => Array.from({ length: count }, () => make("span", `pin ${colour}`));
  const drawn = blacks + whites <= MAX_PINS ? [...some(blacks, "black"), ...some(whites, "white")] : [];
  return make("span", "", ...drawn, " ", describeReply(reply));
}

// `guess` and `move` are for play. `reply` goes in lines of text.
const draw = {
  guess: (label) => ({ pegs: symbols, blocks: symbols, digits: symbols, tiles })[look.kind]?.(label) ?? bold(label),
  reply: (reply) => drawByBoard(reply, { pegs: pins, tiles: squares }[look.kind] ?? describeReply),
  move(guess, reply) {
    if (reply === undefined) return [draw.guess(guess)];
    if (look.kind === "tiles") return [drawByBoard(reply, (piece) => tiles(guess, piece)), make("small", "", describeReply(reply))];
    return [draw.guess(guess), make("span", "", draw.reply(reply))];
  },
};
