// Finds a secret, and shows the moves that lead to it.
const MAX_SUGGESTED = 8;
const simplify = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replaceAll("ς", "σ").trim();
const squeeze = (text) => simplify(text).replace(/[\s,;()[\]-]/g, "");
let searchIndex;

// A row of symbols may also be typed by their numbers, names or initials, with anything between them.
function listSpellings(label) {
  if (!["pegs", "blocks", "digits"].includes(look.kind)) return [];
  const names = new Map(look.colours);
  const number = (symbol) => [...names.keys()].indexOf(symbol) + 1 || (look.kind === "blocks" && /^[A-Z]$/.test(symbol) ? symbol.charCodeAt(0) - 64 : symbol);
  const ways = [String, number, (symbol) => names.get(symbol) ?? symbol, (symbol) => (names.get(symbol) ?? symbol)[0]];
  return ways.map((spell) => squeeze(splitBoards(label).map((each) => splitSymbols(each).map(spell).join("")).join("/")));
}

// Breadth first, so that a secret with several endings gets its shortest path.
function indexEndings() {
  const arrivals = new Map([[nodes[0], null]]);
  const endings = new Map();
  for (const node of arrivals.keys()) {
    for (const branch of node.branches) if (!arrivals.has(branch.child)) arrivals.set(branch.child, { node, branch });
    if (isEnding(node) && !endings.has(node.label)) endings.set(node.label, node);
  }
  const secrets = sortNames([...endings.keys()]).map((label) => ({ label, simple: simplify(label), spellings: listSpellings(label), ending: endings.get(label) }));
  return { arrivals, secrets };
}

function showPath({ label, ending }) {
  const path = [];
  for (let move = searchIndex.arrivals.get(ending); move; move = searchIndex.arrivals.get(move.node)) path.unshift(move);
  const moves = path.map(({ node, branch }) => make("li", "", make("span", "", ...draw.move(node.label, branch.reply))));
  byId("found").replaceChildren(
    make("p", "", bold(label), ` takes ${counted(data.before.length + path.length, "guess", "guesses")}:`),
    Object.assign(make("ol", "path", ...moves), { start: data.before.length + 1 }),
    makeButton("", () => goTo(path), "Go to this position"),
  );
}

byId("search").oninput = ({ target: { value } }) => {
  searchIndex ??= indexEndings();
  const wanted = simplify(value);
  if (!wanted) return byId("found").replaceChildren();
  const { secrets } = searchIndex;
  const spelled = secrets.filter(({ spellings }) => spellings.includes(squeeze(value)));
  if (spelled.length === 1) return showPath(spelled[0]);
  const matches = [...new Set([...spelled, ...secrets.filter(({ simple }) => simple.startsWith(wanted)), ...secrets.filter(({ simple }) => simple.includes(wanted))])];
  const exact = matches.find(({ label }) => label === value.trim()) ?? matches.find(({ simple }) => simple === wanted);
  if (exact || matches.length === 1) return showPath(exact ?? matches[0]);
  const buttons = matches.slice(0, MAX_SUGGESTED).map((secret) => makeButton("", () => showPath(secret), secret.label));
  const summary = matches.length ? `${counted(matches.length, "secret")} match.` : `No secret of this strategy matches “${value}”.`;
  byId("found").replaceChildren(make("p", "", summary), ...buttons);
};
