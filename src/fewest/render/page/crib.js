// On paper the strategy is a crib: the whole tree, small and in columns.
const MAX_CRIB_ROWS = 20000;

// The most levels that keep within the limit.
function findCribDepth() {
  let level = new Map([[nodes[0], 1]]); // the paths to each node
  let [depth, rows] = [0, 1];
  for (; level.size; depth++) {
    const next = new Map();
    for (const [node, paths] of level) {
      for (const { child } of listOnward(node)) next.set(child, (next.get(child) ?? 0) + paths);
      rows += paths * listOnward(node).length;
    }
    if (rows > MAX_CRIB_ROWS) return depth;
    level = next;
  }
  return Infinity;
}

// A line begins with its guess's number, which keeps the place from one column to the next.
function writeCrib(parent, node, reply, level, depth) {
  const onward = listOnward(node);
  const number = make("small", "", isEnding(node) ? "" : `${data.before.length + level + 1} `);
  const line = drawLine(node, reply, look.kind === "tiles" ? draw.reply : String);
  parent.append(make("p", level === 1 ? "opening" : "", number, ...line, onward.length && level >= depth ? " …" : ""));
  if (!onward.length || level >= depth) return;
  const inner = parent.appendChild(make("div"));
  for (const branch of onward) writeCrib(inner, branch.child, branch.reply, level + 1, depth);
}

addEventListener("beforeprint", () => {
  if (byId("crib").children.length) return;
  const [lines, depth] = [make("div", "lines"), findCribDepth()];
  writeCrib(lines, nodes[0], undefined, 0, depth);
  const example = look.counts.length > 1 ? "1,0" : look.replies[1]?.[0];
  const notes = [
    LEGEND,
    example ? `${example} means ${describeReply(example)}.` : "",
    "The small number counts the guesses.",
    depth < Infinity ? `Only the first ${counted(depth + 1, "guess", "guesses")} fit on paper.` : "",
  ];
  byId("crib").append(make("p", "", notes.join(" ")), lines);
});
