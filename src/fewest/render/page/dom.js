// Helpers for every page. Labels only ever become text nodes.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const counted = (count, noun, plural = `${noun}s`) => `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;
const sortNames = (names) => names.sort(new Intl.Collator("en", { numeric: true }).compare);

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

function makeButton(className, onClick, ...children) {
  return Object.assign(make("button", className, ...children), { type: "button", onclick: onClick });
}

function labelled(element, label, role) {
  element.setAttribute("aria-label", label);
  if (role) element.setAttribute("role", role);
  return element;
}

// Runs a generator a few milliseconds at a time, so the page stays alive. Returns what stops it.
function inSlices(work) {
  let timer;
  const resume = () => {
    const end = performance.now() + 10;
    while (!work.next().done) if (performance.now() > end) return void (timer = setTimeout(resume));
  };
  resume();
  return () => clearTimeout(timer);
}
