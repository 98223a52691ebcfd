// The view in which tests are answered in any order. The tab remembers it, so a reload loses nothing.
const [FEW, PAGE] = [8, 30]; // entries of a list: at first, and more at a time
const MEMORY = `fewest ${location.pathname} ${byId("data").textContent.length}`;
const answers = new Map(); // by the title of a test
let ranked = [];
let misfits = [];

const matches = (text, id) => text.toLowerCase().includes(byId(id).value.trim().toLowerCase());
const joinStates = (test, states) => states.map((state) => test.states[state]).join(" or ");

function describeAnswer(test) {
  const { states, text } = answers.get(test.title);
  return states ? joinStates(test, states) : (text ?? "not seen");
}

function describeValue(test, thing) {
  const value = test.values[test.cells[thing]];
  return isMeasured(test) ? value[2] : joinStates(test, value);
}

function fillList(box, items, draw, count = FEW) {
  const more = makeButton("more", () => fillList(box, items, draw, count + PAGE), `Show more (${(items.length - count).toLocaleString("en")})`);
  box.replaceChildren(...items.slice(0, count).map(draw), items.length > count ? more : "");
}

function setAnswer(test, answer) {
  if (answer) answers.set(test.title, answer);
  else answers.delete(test.title);
  byId("find-test").value = "";
  update();
  byId("tests").querySelector("summary")?.focus({ preventScroll: true });
  byId("tests").parentElement.scrollIntoView({ block: "start" });
}

// A specimen may seem to have several states, so each is switched on or off.
function enterStates(test) {
  const chosen = answers.get(test.title)?.states ?? [];
  return test.states.map((name, state) => {
    const states = chosen.includes(state) ? chosen.filter((each) => each !== state) : [...chosen, state];
    const button = makeButton("state", () => setAnswer(test, states.length && { states }), findPicture(test.title, name), name);
    button.setAttribute("aria-pressed", chosen.includes(state));
    return button;
  });
}

function enterNumber(test) {
  const typed = labelled(Object.assign(make("input"), { inputMode: "decimal" }), `${test.name}: the number`);
  const complaint = make("p", "alert");
  const form = make("form", "", typed, ` ${test.unit} `, make("button", "", "Enter"), complaint);
  form.onsubmit = (event) => {
    event.preventDefault();
    const text = typed.value.trim();
    if (/^-?[1-9]\d{0,2},\d{3}$/.test(text)) return void (complaint.textContent = `“${text}” may be thousands or decimals: write it without a comma.`);
    if (!/^-?(\d+[.,]?\d*|[.,]\d+)$/.test(text)) return void (complaint.textContent = `“${text}” is not a number. Type just the number${test.unit && `, in ${test.unit}`}.`);
    const number = Number(text.replace(",", "."));
    const nearest = findNearest(test, number);
    const remark = nearest === number ? "" : `, taken as ${Number(nearest.toPrecision(8))}, the nearest on record`;
    setAnswer(test, { span: [nearest, nearest], text: `${text} ${test.unit}`.trim() + remark });
  };
  return [form];
}

function drawTest(test, remark, isOpen) {
  const box = make("details", "test", make("summary", "", bold(test.name), " ", make("small", "", remark)));
  const last = answers.has(test.title) ? makeButton("", () => setAnswer(test), "Take this answer back") : makeButton("", () => setAnswer(test, {}), "I can’t see this");
  const fill = () => box.children.length > 1 || box.append(make("div", "states", ...(isMeasured(test) ? enterNumber : enterStates)(test), last));
  box.firstChild.onclick = box.ontoggle = fill;
  box.dataset.test = test.title;
  if ((box.open = isOpen)) fill();
  return box;
}

function drawThing(thing) {
  const reasons = misfits[thing].map((test) => make("small", "", `${test.name}: ${describeValue(test, thing)}; you gave ${describeAnswer(test)}.`));
  return make("div", "thing", findPicture("", names[thing]), make("div", "", make("b", "", writeName(names[thing])), ...reasons));
}

function showTests() {
  const found = ranked.filter(({ test }) => matches(test.title, "find-test") || matches(test.name, "find-test"));
  const draw = ({ test, left, merit }, place) => drawTest(test, merit ? `leaves about ${Math.max(Math.round(left), 1).toLocaleString("en")}` : "rules nothing out now", !place && merit > 0);
  fillList(byId("tests"), found, draw);
}

const listThings = (isKept) => [...names.keys()].filter((thing) => misfits[thing].length <= Number(byId("tolerance").value) === isKept).sort((a, b) => misfits[a].length - misfits[b].length);
const showGone = () => fillList(byId("gone"), listThings(false).filter((thing) => matches(names[thing], "find-thing")), drawThing);

function describeStanding(left) {
  if (!left.length) return ["Nothing fits all of these answers. Allow for a wrong one, or take one back."];
  const count = `${left.length.toLocaleString("en")} of ${counted(names.length, "thing")} left`;
  const isStuck = left.length > 1 && !ranked[0]?.merit;
  return [count, ...(left.length > 3 ? [] : [": ", ...writeNames(left.map((thing) => names[thing]))]), isStuck ? ". No other test tells them apart." : "."];
}

function update() {
  misfits = listMisfits(answers);
  const left = listThings(true);
  ranked = rankTests(answers, left, misfits);
  byId("standing").replaceChildren(...describeStanding(left));
  byId("given").replaceChildren(...[...answers.keys()].map((title) => testsByTitle.get(title)).map((test) => drawTest(test, describeAnswer(test), false)));
  byId("clear").disabled = !answers.size;
  showTests();
  fillList(byId("left"), left, drawThing, PAGE);
  showGone();
  remember();
}

function remember() {
  try {
    sessionStorage.setItem(MEMORY, JSON.stringify([[...answers], byId("tolerance").value, byId("steps").hidden]));
  } catch {} // a frame or a private tab may have no storage
}

function showView(isAccess) {
  for (const [name, isShown] of [["steps", !isAccess], ["access", isAccess]]) {
    byId(name).hidden = !isShown;
    byId(`show-${name}`).setAttribute("aria-pressed", isShown);
  }
  if (isAccess) update();
  else remember();
}

function goOnInAnyOrder(given) {
  answers.clear();
  for (const [title, answer] of given) {
    const earlier = answers.get(title);
    if (earlier?.span && answer.span) answers.set(title, { span: [Math.max(earlier.span[0], answer.span[0]), Math.min(earlier.span[1], answer.span[1])], text: `${earlier.text}, ${answer.text}` });
    else if (!earlier || answer.states) answers.set(title, answer);
  }
  showView(true);
  byId("tests").querySelector("summary")?.focus();
}

function startAccess() {
  byId("show-steps").onclick = () => showView(false);
  byId("show-access").onclick = () => showView(true);
  byId("tolerance").onchange = update;
  byId("find-test").oninput = showTests;
  byId("find-thing").oninput = showGone;
  byId("clear").onclick = () => goOnInAnyOrder([]);
  try {
    const [given, tolerance, isAccess] = JSON.parse(sessionStorage.getItem(MEMORY));
    for (const [title, answer] of given) if (testsByTitle.has(title)) answers.set(title, answer);
    byId("tolerance").value = tolerance;
    showView(isAccess);
  } catch {} // there is nothing to recall
}

startAccess();
