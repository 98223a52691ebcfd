// The address holds the replies so far, as in #/1,1/0,2, so links and the browser's Back work.
const isFramed = window !== top;
const writeAddress = (path) => `#${data.seed ?? ""}${path.map(({ branch }) => `/${encodeURIComponent(branch.reply).replaceAll("%2C", ",")}`).join("")}`;

function findBranch(node, reply) {
  const having = (isSame) => node.branches.filter((branch) => [branch.reply, ...(branch.aliases ?? [])].some(isSame));
  const loosely = having((each) => each.toLowerCase() === reply.toLowerCase());
  return having((each) => each === reply)[0] ?? (loosely.length === 1 ? loosely[0] : undefined);
}

function decodeOrKeep(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

// The path as far as it is sound, and the piece of the address that is not.
function readAddress() {
  const [start, ...pieces] = location.hash.slice(1).split("/");
  const path = [];
  if (start && start !== data.seed) return { path, damaged: decodeOrKeep(start) };
  for (const [at, piece] of pieces.entries()) {
    const node = endOf(path);
    const branch = findBranch(node, decodeOrKeep(piece));
    if (branch) path.push({ node, branch });
    else if (piece || at < pieces.length - 1) return { path, damaged: decodeOrKeep(piece) };
  }
  return { path };
}

// To return to where this entry came from is to go back, or the browser's Back would redo the step.
function goTo(path) {
  const [from, to] = [location.hash || "#", writeAddress(path)];
  if (from === to) return;
  if (!isFramed && history.state?.from === to) return history.back();
  location.hash = to;
  if (!isFramed) history.replaceState({ from }, "");
}

// Where the clipboard is out of reach, the link is shown, ready to be copied.
async function copyLink(path) {
  const link = location.href.split("#")[0] + writeAddress(path);
  try {
    await navigator.clipboard.writeText(link);
    byId("copy").textContent = "Link copied";
  } catch {
    Object.assign(byId("link"), { hidden: false, value: link }).select();
  }
}
