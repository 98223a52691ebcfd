// The strategy. A node asks a guess and has branches, or else it is an ending with an answer.
// Equal positions share a node, and a branch always leads to a later one.
const nodes = data.nodes.map(([count, label, rest, extras]) => ({
  count,
  label,
  isWin: rest === 1,
  branches: Array.isArray(rest) ? rest : [],
  ...extras,
}));
for (const node of nodes) node.branches = node.branches.map(([reply, child, extras]) => ({ reply, child: nodes[child], ...extras }));

const isEnding = (node) => node.branches.length === 0;
const findWin = (node) => node.branches.find(({ child }) => child.isWin);
const listOnward = (node) => node.branches.filter(({ child }) => !child.isWin);

// The node, and all that can follow it.
function listBelow(node) {
  const found = new Set([node]);
  for (const each of found) for (const { child } of each.branches) found.add(child);
  return [...found];
}

const listAnswers = (node) => [...new Set(listBelow(node).filter(isEnding).map(({ label }) => label))];

// A path is a list of moves, each with a node and one of its branches.
const endOf = (path) => path.at(-1)?.branch.child ?? nodes[0];
