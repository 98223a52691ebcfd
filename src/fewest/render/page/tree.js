// The whole strategy, as a tree that folds. It is built in the background, so that the browser's own
// search finds every guess. Past a limit, a branch is built only when it is opened.
const MAX_ROWS = 60000;
const countRows = (() => {
  const rows = new Map();
  for (const node of [...nodes].reverse()) rows.set(node, listOnward(node).reduce((sum, { child }) => sum + rows.get(child), 1));
  return rows.get(nodes[0]);
})();
const LEGEND = [
  "Each line is a reply, and what to guess next.",
  nodes.some(({ isWin }) => isWin) ? "★ marks a guess that can win." : "= marks the answer.",
  look.kind === "tiles" ? "G is green, Y yellow and B grey." : "",
].join(" ");

// On a line, a reply compares a guess with the one before, so the first guess gets none.
const isAfterSilentGuess = (node) => look.kind === "line" && !data.before.length && node === nodes[0].branches[0]?.child;

// What a line says: the reply that leads to the node, and then its guess or answer.
const drawLine = (node, reply, drawReply = draw.reply) => [
  ...(reply === undefined ? [] : isAfterSilentGuess(node) ? ["then "] : [drawReply(reply), isEnding(node) ? " = " : " → "]),
  bold(node.label),
  findWin(node) ? " ★" : "",
];

const rowStates = new WeakMap(); // for each row, its node and its rows by reply
let rootRow;
let markedPath = [];
let stopUnfolding = () => {};
let stopBuilding = () => {};

function makeRow(node, reply) {
  const line = drawLine(node, reply);
  const element = listOnward(node).length
    ? make("details", "", make("summary", "", ...line, make("small", "", ` ${node.count.toLocaleString("en")} left`)))
    : make("div", "leaf", ...line);
  rowStates.set(element, { node });
  return element;
}

function getChildRows(element) {
  const state = rowStates.get(element);
  if (!state.children) {
    state.children = new Map(listOnward(state.node).map(({ reply, child }) => [reply, makeRow(child, reply)]));
    for (const child of state.children.values()) element.append(child);
  }
  return state.children;
}

// Level by level, as far as the limit. It builds the rows as it goes.
function* visitRows(depth, visit = () => {}) {
  const rows = [[rootRow, 0]];
  for (const [element, level] of rows) {
    if (rows.length > MAX_ROWS || level >= depth) return;
    if (element.localName !== "details") continue;
    for (const child of getChildRows(element).values()) rows.push([child, level + 1]);
    visit(element);
    yield;
  }
}

// Opening many rows at once would hold the page up while it lays them out.
function* unfold(depth) {
  let opened = 0;
  for (const _ of visitRows(depth, (element) => (element.open = true))) {
    if (++opened % 100 === 0) byId("tree").scrollHeight; // so that the layout counts in this slice
    yield;
  }
}

function markInTree(path) {
  markedPath = path;
  let element = rootRow;
  for (const { branch } of path.filter(({ branch }) => !branch.child.isWin)) {
    const child = getChildRows(element).get(branch.reply);
    element.open = true;
    element = child;
  }
  for (const marked of byId("tree").querySelectorAll(".here")) marked.classList.remove("here");
  const line = element.querySelector(":scope > summary") ?? element;
  line.classList.add("here");
  byId("tree").scrollTop += line.getBoundingClientRect().top - byId("tree").getBoundingClientRect().top - 80;
}

// To fold, it starts afresh, which is far quicker than closing thousands of rows.
function plantTree(depth) {
  stopUnfolding();
  stopBuilding();
  rootRow = makeRow(nodes[0]);
  byId("tree").replaceChildren(rootRow);
  stopUnfolding = inSlices(unfold(depth));
  if (countRows <= MAX_ROWS) stopBuilding = inSlices(visitRows(Infinity));
}

function startTree() {
  byId("legend").textContent = LEGEND + (countRows > MAX_ROWS ? " The tree is too large to unfold whole." : "");
  byId("tree").addEventListener("toggle", ({ target }) => target.open && getChildRows(target), true);
  byId("unfold").onclick = () => {
    stopUnfolding();
    stopUnfolding = inSlices(unfold(Infinity));
  };
  byId("fold").onclick = () => {
    plantTree(1);
    markInTree(markedPath);
  };
  plantTree(data.depth);
}
