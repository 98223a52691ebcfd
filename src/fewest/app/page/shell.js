// The address, the server, and what every screen is built from.
// The address holds the screen and all that was chosen there, as in #/advice?game=tower&move=ABCD%3D1.
function readPlace() {
  const [screen, query] = location.hash.replace(/^#\/?/, "").split(/\?(.*)/s);
  return { screen, choices: new URLSearchParams(query) };
}

// A change to null takes a choice away, and a list gives it several times.
function writePlace(changes, screen = readPlace().screen) {
  const { choices } = readPlace();
  for (const [name, value] of Object.entries(changes)) {
    choices.delete(name);
    for (const each of [value ?? []].flat()) choices.append(name, each);
  }
  return `#/${screen}${choices.size ? "?" : ""}${choices}`;
}

const go = (changes, screen) => (location.hash = writePlace(changes, screen));

// Changes the address, and leaves the screen as it is.
const note = (changes) => history.replaceState(null, "", writePlace(changes));

// The server speaks as the command line does.
const IN_OUR_WORDS = [
  [/the objective 'losses' needs --max-guesses K.*/i, "The best chance needs a limit on guesses"],
  [/--objective losses gives/, "the aim “Best chance” gives"],
  [/ If the cells are states, list.*/, " Or choose “is a test with states”"],
  [/--(lies|boards)/g, "$1"],
];
const reword = (message) => IN_OUR_WORDS.reduce((text, [theirs, ours]) => text.replace(theirs, ours), message).replace(/^./, (first) => first.toUpperCase()).replace(/[^.?]$/, "$&.");

class Refusal extends Error {}

async function call(path, body, kind = "application/json") {
  const sending = body === undefined ? {} : { method: "POST", headers: { "Content-Type": kind }, body: body instanceof Blob ? body : JSON.stringify(body) };
  const { result, error } = await fetch(path, sending)
    .then((response) => response.json())
    .catch(() => ({ error: "the server does not answer: run fewest serve again" }));
  if (error) throw new Refusal(reword(error));
  return result;
}

// Answers are remembered, so that Back is instant and gives the same advice.
const known = new Map();
let waiting = 0;
async function query(task, question, activity = "Thinking…") {
  const key = JSON.stringify([task, question]);
  if (!known.has(key)) {
    waiting++;
    byId("busy").textContent = activity;
    try {
      known.set(key, await call(`/ask/${task}`, question));
    } finally {
      if (!--waiting) byId("busy").textContent = "";
    }
  }
  return known.get(key);
}

const withId = (id, element) => Object.assign(element, { id });
const card = (heading, ...children) => make("section", "card", heading ? make("h2", "", heading) : "", ...children);
const paragraphs = (lines, className = "") => lines.map((line) => make("p", className, line));
const link = (href, className, ...children) => Object.assign(make("a", className, ...children), { href });
const primary = (label, onClick) => (onClick ? makeButton("primary", onClick, label) : make("button", "primary", label));

function makeAlert(id, text = "") {
  const alert = withId(id, make("p", "alert", text));
  alert.role = "alert";
  return alert;
}

// A labelled control, with a place beside it for what is wrong.
function field(name, label, control, hint = "") {
  Object.assign(control, { id: `field-${name}`, name });
  control.setAttribute("aria-describedby", `error-${name}`);
  const caption = Object.assign(make("label", "", label), { htmlFor: control.id });
  return make("div", "field", caption, control, hint && make("small", "", hint), makeAlert(`error-${name}`));
}

function complain(name, text) {
  byId(`error-${name}`).textContent = text;
  byId(`field-${name}`)?.setAttribute("aria-invalid", Boolean(text));
  for (let box = byId(`error-${name}`); text && box; box = box.parentElement) if (box.localName === "details") box.open = true;
}

// Runs a handler, and puts a refusal where `show` says.
const catching = (show, work) => async (event) => {
  event?.preventDefault();
  try {
    await work(event);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    show(error.message);
  }
};

const makeInput = (value, more = {}) => Object.assign(make("input"), { value, autocomplete: "off", autocapitalize: "none", spellcheck: false, ...more });

function makeSelect(options, value) {
  const select = make("select", "", ...Object.entries(options).map(([key, text]) => new Option(text, key)));
  select.value = value;
  return select;
}

function showCommand(command) {
  byId("command").hidden = !command;
  byId("command").querySelector("code").textContent = command ?? "";
}
