// A game in progress: its moves so far, the entry of the next, and its review.
let undone; // the move that was last taken back, so that it can be corrected

function drawHistory(moves, question) {
  const takeBack = (made) => {
    undone = { place: JSON.stringify({ ...question, moves: question.moves.slice(0, made) }), move: moves[made] };
    go({ move: question.moves.slice(0, made), graded: null });
  };
  const drawMove = ([guess, reply], made) => (look.kind === "line" && !made ? [draw.guess(guess)] : draw.move(guess, reply));
  const items = moves.map((move, made) => make("li", "", makeButton("", () => takeBack(made), ...drawMove(move, made))));
  const tools = make("p", "tools", makeButton("", () => takeBack(moves.length - 1), "Undo"), makeButton("", () => go({ move: null, seed: null, graded: null }), "Start again"));
  return moves.length ? card("So far", withId("history", make("ol", "", ...items)), tools) : "";
}

function enterText(node, answer, earlier) {
  const typed = labelled(withId("typed", makeInput(earlier ?? "", { placeholder: "reply" })), "The reply");
  const next = Object.assign(make("button", "", "Next"), { type: "submit", onclick: (event) => answer(typed.value, event) });
  return [make("div", "actions", typed, next)];
}

// A guess, which starts as the one advised, and then the saved pages' own controls for its reply.
// `check` asks the server about the longer game, before the address takes it.
function drawEntry(question, suggested, check) {
  const [oldGuess, earlier] = undone?.place === JSON.stringify(question) ? undone.move : [];
  const guess = makeInput(oldGuess ?? suggested ?? "");
  const entry = labelled(withId("entry", make("form")), "Reply");
  entry.onsubmit = (event) => event.preventDefault();
  const misfit = makeAlert("misfit");
  let isSending = false;

  const answer = (label) => async (reply) => {
    if (isSending) return;
    isSending = true;
    const moves = [...question.moves, `${label}=${reply}`];
    await catching(
      (message) => (misfit.textContent = message),
      async () => {
        await check({ ...question, moves });
        undone = undefined;
        go({ move: moves });
      },
    )();
    isSending = false;
  };

  const showControls = catching(
    (message) => complain("guess", message),
    async (event) => {
      const typed = guess.value.trim();
      entry.replaceChildren();
      if (!typed) return;
      const { label, replies, open } = await query("follow", { ...question, guess: typed }, "");
      if (guess.value.trim() !== typed || !entry.isConnected) return;
      complain("guess", (misfit.textContent = ""));
      const node = { label, everyReply: replies, branches: replies.map((reply) => ({ reply })) };
      const hasControls = chooseEntry() !== enterChoice || look.replies.length || replies.length <= MAX_FIXED_CHOICES;
      if (look.kind === "line" && !question.moves.length) entry.append(ask("A first guess tells nothing yet."), make("div", "choices", makeButton("", () => answer(label)(replies[0]), "Go on")));
      else if (!hasControls) entry.append(...enterText(node, answer(label), earlier));
      else if (open) entry.append(...enterBoards(node, answer(label), earlier, (given) => (open[given.length] ? null : [ENDED])));
      else entry.append(...chooseEntry()(node, answer(label), earlier));
      if (event?.type === "submit") (byId("typed") ?? entry.querySelector("button"))?.focus();
    },
  );

  const form = make("form", "", field("guess", "Your guess", guess, suggested ? "If you play another, type it here." : ""));
  let timer;
  guess.oninput = () => {
    clearTimeout(timer);
    entry.replaceChildren();
    complain("guess", "");
    timer = setTimeout(showControls, guess.value.trim().length >= (look.length || 1) || look.kind === "line" ? 350 : 1500);
  };
  form.onsubmit = (event) => (clearTimeout(timer), showControls(event));
  queueMicrotask(showControls);
  return [form, entry, misfit];
}

function drawAdvice(advice) {
  if (advice.guess === null) return [make("p", "lead-in", "The answer is"), make("p", "main", ...splitBoards(advice.answer).flatMap((each) => [draw.guess(each), " "]))];
  const badge = make("span", `badge ${advice.optimal ? "proved" : ""}`, advice.optimal ? "proved best" : "not proved best");
  return [make("p", "lead-in", "Try this ", badge), make("p", "main", draw.guess(advice.guess))];
}

function drawRanking({ top }) {
  const choose = (guess) => Object.assign(byId("field-guess"), { value: guess }).form.requestSubmit();
  const items = top.map(([guess, figure]) => make("li", "", makeButton("", () => choose(guess), draw.guess(guess)), ` ${figure}`));
  return items.length > 1 ? card("The best guesses", withId("ranking", make("ol", "", ...items))) : "";
}

function drawReview({ moves, verdict, notes }) {
  const drawCard = ({ guess, reply, grade, remark, figures }, at) =>
    make("li", `card ${grade}`, make("div", "move", ...draw.move(guess, reply ?? undefined)), make("p", "", bold(`${at + 1}. ${remark}`)), make("p", "quiet", figures));
  return [make("h2", "", "The review"), make("p", "figures", verdict), withId("moves", make("ol", "", ...moves.map(drawCard))), ...paragraphs(notes, "quiet")];
}
