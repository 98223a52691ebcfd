// What a key's page shows at each step. Its nodes are the numbered steps, and their endings.
const MAX_NAMED = 40;
const MAX_NAMED_ON_LEAD = 4;
const stepOf = (node) => byId(`step-${node.number}`);

// A step may name, once and for all, things that stand at every ending after it.
const listPossible = (node, path) => sortNames([...new Set([...path.map((move) => move.node), ...listBelow(node)].flatMap(({ names }) => names ?? []))]);

function describePossible(names, most) {
  return names.length > most ? counted(names.length, ...data.things) : names.join(", ");
}

startPlaying({
  ask(node, path) {
    if (!isEnding(node)) return [make("p", "lead-in", `Step ${node.number}`), make("p", "main", node.label)];
    const names = listPossible(node, path);
    return [make("p", "lead-in", names.length > 1 ? "It is one of these" : "It is"), make("p", "main", names.join(", ") || node.label)];
  },
  enter: (node, path, answer) =>
    node.branches.map((branch) => {
      const left = describePossible(listPossible(branch.child, [...path, { node, branch }]), MAX_NAMED_ON_LEAD);
      const button = makeButton("", (event) => answer(branch.reply, event), make("span", "", bold(`${branch.lead}. `), branch.text), make("small", "", left));
      button.dataset.reply = branch.reply;
      return button;
    }),
  remark(node, path) {
    if (isEnding(node)) return node.hints;
    const others = [...stepOf(node).querySelectorAll(".other")].map((each) => each.textContent);
    const names = listPossible(node, path);
    return [...others, ...(names.length ? [`Still possible: ${describePossible(names, MAX_NAMED)}.`] : [])];
  },
  recall: ({ node, branch }) => [make("span", "", bold(`${node.label}: `), branch.text)],
  mark(path) {
    document.querySelector("#key .here")?.classList.remove("here");
    stepOf(endOf(path))?.classList.add("here");
  },
});
