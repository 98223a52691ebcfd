// What a key's page shows at each step. Its nodes are the numbered steps, and their endings.
const MAX_NAMED = 20;
const MAX_NAMED_ON_LEAD = 4;
const stepOf = (node) => byId(`step-${node.number}`);
const leadOf = (node, branch) => stepOf(node).querySelectorAll(".lead")[node.branches.indexOf(branch)];
const readLead = (node, branch, part) => leadOf(node, branch).querySelector(part).textContent;
const substitutes = new Map(); // by node: how many of its tests could not be seen

// A step may name, once and for all, things that stand at every ending after it.
const listNaming = (node, path) => [...path.map((move) => move.node), ...listBelow(node)];
const listPossible = (node, path) => sortNames([...new Set(listNaming(node, path).flatMap((each) => each.names ?? []))]);

function describePossible(node, path, most) {
  const count = data.table ? (path.at(-1)?.branch.count ?? data.table.names.length) : 0;
  const possible = count > most ? [] : listPossible(node, path);
  return count > most || possible.length > most ? [counted(count || possible.length, ...data.things)] : writeNames(possible);
}

// The answers on a path, and the tests that could not be seen there or at its end.
function listAnswersGiven(path) {
  const listUnseen = (node) => [node.label, ...(node.others ?? []).map(({ test }) => test)].slice(0, substitutes.get(node) ?? 0).map((title) => [title, {}]);
  const given = path.flatMap(({ node, branch }) => {
    const other = node.others[substitutes.get(node) - 1];
    return [other ? [other.test, other.found[node.branches.indexOf(branch)]] : [node.label, branch.found], ...listUnseen(node).filter(([title]) => other || title !== node.label)];
  });
  return [...given, ...listUnseen(endOf(path))];
}

function enterLeads(node, path, answer, earlier) {
  const other = node.others[substitutes.get(node) - 1];
  const buttons = node.branches.map((branch, at) => {
    const text = make("span", "", bold(`${readLead(node, branch, "b")} `), other?.texts[at] ?? readLead(node, branch, ".text"));
    const left = make("small", "", ...describePossible(branch.child, [...path, { node, branch }], MAX_NAMED_ON_LEAD));
    const pictures = branch.pictures && !other ? make("span", "pictures", ...branch.pictures.map(drawPicture)) : "";
    const button = makeButton(branch.reply === earlier ? "earlier" : "", (event) => answer(branch.reply, event), text, pictures, left);
    button.dataset.reply = branch.reply;
    return button;
  });
  function passOver() {
    substitutes.set(node, (other ? substitutes.get(node) : 0) + 1);
    if (substitutes.get(node) > node.others.length) goOnInAnyOrder(listAnswersGiven(path));
    byId("entry").replaceChildren(...enterLeads(node, path, answer));
    if (!byId("steps").hidden) byId("entry").querySelector("button").focus();
  }
  const instead = other ? [make("p", "quiet", "This tells the same things apart:")] : [];
  return [...instead, ...buttons, ...(data.table ? [makeButton("unseen", passOver, "I can’t see this")] : [])];
}

function showEnding(node, path) {
  const possible = listPossible(node, path);
  const unnamed = listNaming(node, path).reduce((sum, each) => sum + (each.unnamed ?? 0), 0);
  const main = make("p", "main", ...(possible.length ? writeNames(possible) : [node.label]), unnamed ? ` and ${counted(unnamed, "other")}` : "");
  const pictures = make("p", "pictures", ...possible.map((name) => findPicture("", name)));
  const goOn = data.table && possible.length > 1 ? makeButton("", () => goOnInAnyOrder(listAnswersGiven(path)), "Try other tests") : "";
  return [make("p", "lead-in", possible.length > 1 ? "It is one of these" : "It is"), main, pictures, goOn];
}

// The address holds the position, so a link within the key must leave it alone.
byId("key").onclick = (event) => {
  const link = event.target.closest("a");
  if (!link) return;
  event.preventDefault();
  document.querySelector("#key .sought")?.classList.remove("sought");
  const step = Object.assign(byId(link.hash.slice(1)), { tabIndex: -1 });
  step.classList.add("sought");
  step.focus({ preventScroll: true });
  step.scrollIntoView();
};

for (const node of data.pictures.length ? nodes : []) {
  for (const branch of node.branches.filter(({ pictures }) => pictures)) leadOf(node, branch).after(make("p", "note pictures", ...branch.pictures.map(drawPicture)));
}

startPlaying({
  ask: (node, path) => (isEnding(node) ? showEnding(node, path) : [make("p", "lead-in", `Step ${node.number}`), make("p", "main", data.table ? "Which fits?" : node.label)]),
  enter: enterLeads,
  remark(node, path) {
    if (isEnding(node)) return node.hints ?? [];
    const possible = describePossible(node, path, MAX_NAMED);
    return possible.length ? [make("span", "", "Still possible: ", ...possible, ".")] : [];
  },
  recall: ({ node, branch }) => [make("span", "", bold(data.table ? `${readLead(node, branch, "b")} ` : `${node.label}: `), readLead(node, branch, ".text"))],
  mark(path) {
    document.querySelector("#key .here")?.classList.remove("here");
    stepOf(endOf(path))?.classList.add("here");
  },
});
