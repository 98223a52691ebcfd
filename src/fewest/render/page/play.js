// Steps through the strategy. A view says what to show: `ask`, `enter`, `remark`, `recall` and `mark`.
const DOUBLE_TAP = 400; // milliseconds

function startPlaying(view) {
  let path = [];
  let answered = -Infinity;

  // A second tap would answer a question that nobody has seen yet. Keys are taken as meant.
  function answer(reply, event) {
    if (event.detail > 0 && event.timeStamp - answered < DOUBLE_TAP) return;
    const node = endOf(path);
    const branch = findBranch(node, reply);
    if (!branch) return void (byId("misfit").textContent = view.describeMisfit(reply, path));
    answered = event.timeStamp;
    goTo([...path, { node, branch }]);
  }

  function listHistory() {
    const fixed = (data.before ?? []).map(([label, reply]) => ({ node: { label }, branch: { reply } }));
    return [...fixed, ...path].map((move, made) => {
      const button = makeButton("", () => goTo(path.slice(0, made - fixed.length)), ...view.recall(move, made));
      button.disabled = made < fixed.length;
      return make("li", "", button);
    });
  }

  function render() {
    const address = readAddress();
    const isBack = address.path.every(({ branch }, made) => branch === path[made]?.branch);
    const earlier = isBack ? path[address.path.length]?.branch.reply : undefined;
    path = address.path;
    const node = endOf(path);
    const reached = path.length ? `the position after its first ${counted(path.length, "reply", "replies")}` : "the start";
    const isDamaged = "damaged" in address;
    byId("damage").textContent = isDamaged ? `This link is damaged: “${address.damaged}” is not a possible reply there. This is ${reached}.` : "";
    byId("misfit").textContent = "";
    const now = byId("now");
    now.className = isEnding(node) ? "over" : "";
    delete now.dataset[isEnding(node) ? "guess" : "answer"];
    now.dataset[isEnding(node) ? "answer" : "guess"] = node.label;
    now.replaceChildren(...view.ask(node, path));
    byId("entry").replaceChildren(...(isEnding(node) ? [] : view.enter(node, path, answer, earlier)));
    byId("remarks").replaceChildren(...view.remark(node, path).map((text) => make("p", "", text)));
    byId("history").replaceChildren(...listHistory());
    byId("past").hidden = !byId("history").children.length;
    byId("back").disabled = path.length === 0;
    byId("restart").disabled = path.length === 0 && !isDamaged;
    byId("copy").textContent = "Copy link";
    byId("link").hidden = true;
    view.mark(path);
  }

  byId("entry").onsubmit = (event) => event.preventDefault();
  byId("back").onclick = () => goTo(path.slice(0, -1));
  byId("restart").onclick = () => goTo([]);
  byId("copy").onclick = () => copyLink(path);
  byId("copy").hidden = isFramed;
  const namesAnchor = () => location.hash.startsWith("#step-") && byId(location.hash.slice(1));
  addEventListener("hashchange", () => {
    if (namesAnchor()) return;
    const wasTyping = document.activeElement?.id === "typed";
    render();
    ((wasTyping && byId("typed")) || byId("now")).focus({ preventScroll: true });
    byId("now").scrollIntoView({ block: "nearest" });
  });
  render();
  if (namesAnchor()) byId("damage").textContent = "";
}
