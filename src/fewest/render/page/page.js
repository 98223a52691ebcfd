"use strict";
// Labels only ever become text nodes. A node is [count, guess, replies] or [count, answer, won].
const { look, depth, before, nodes } = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const repliesOf = (node) => (Array.isArray(node[2]) ? node[2] : []);
const isWin = (node) => node[2] === 1;
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

// Every colour also has a letter, a number or a shape.
const COLOURS = ["#f28e82", "#8ec5f2", "#f7dc6f", "#93d9a3", "#cfa8ee", "#f8b878", "#9de3e0", "#f5b0d5", "#d5d5d5", "#cddc7b"];
const MEANINGS = { G: "green", Y: "yellow", B: "grey" };

function row(name, cells) {
  const element = make("span", `row ${look}`, ...cells);
  element.setAttribute("role", "img");
  element.setAttribute("aria-label", name);
  return element;
}

function symbols(label) {
  const cells = (label.includes("-") ? label.split("-") : [...label]).map((symbol) => {
    const cell = make("span", "cell", symbol);
    cell.style.background = COLOURS[(Number(symbol) + 9 || symbol.charCodeAt(0) + 5) % COLOURS.length];
    return cell;
  });
  return row(label, cells);
}

function tiles(word, reply = "") {
  const letters = word.match(/\P{M}\p{M}*/gu) ?? [];
  const colours = [...reply].map((colour) => MEANINGS[colour]).join(" ");
  const cells = letters.map((letter, at) => make("span", `cell ${reply[at] in MEANINGS ? reply[at] : ""}`, letter));
  return row(`${word} ${colours}`.trim(), cells);
}

function pins(reply) {
  const [placed, others = 0] = reply.split(",").map(Number);
  return placed + others <= 8 ? `${reply} ${"●".repeat(placed || 0)}${"○".repeat(others || 0)}` : reply;
}

const text = (label) => make("b", "", label);
const plainReply = (guess, reply) => reply;
const LOOKS = {
  text: { guess: text, reply: plainReply },
  line: { guess: text, reply: plainReply, extra: numberLine },
  blocks: { guess: symbols, reply: plainReply },
  pegs: { guess: symbols, reply: (guess, reply) => pins(reply), legend: "● in place, ○ elsewhere." },
  tiles: { guess: tiles, reply: tiles, merged: true, legend: "Dark square: in place. Circle: elsewhere. Dashed: not there." },
};
const draw = LOOKS[look];

function span(node) {
  const ends = repliesOf(node).flatMap(([, child]) => span(nodes[child]));
  return ends.length ? [Math.min(...ends), Math.max(...ends)] : [Number(node[1]), Number(node[1])];
}

function numberLine(node, moves) {
  const [low, high] = span(node);
  const most = nodes.reduce((found, each) => Math.max(found, Number(each[1])), 1);
  const percent = (number) => `${(100 * number) / most}%`;
  const axis = make("div", "axis", make("div"));
  Object.assign(axis.firstChild.style, { left: percent(low - 1), width: percent(high - low + 1) });
  const mark = (className, sign, number) => {
    axis.appendChild(make("span", className, `${sign}${number}`)).style.left = percent(number - 0.5);
  };
  if (repliesOf(node).length) mark("guess", "▼", Number(node[1]));
  if (moves.length) mark("last", "△", Number(moves.at(-1)[0]));
  return make("div", "", axis, make("p", "", `The secret is from ${low} to ${high}.`));
}

// The address holds the replies so far, so the browser's own history and links work.
function followed() {
  let node = nodes[0];
  const moves = [];
  for (const step of location.hash.split("/").slice(1)) {
    const found = repliesOf(node).find(([reply]) => encodeURIComponent(reply) === step);
    if (!found) break;
    moves.push([node[1], found[0]]);
    node = nodes[found[1]];
  }
  return { node, moves };
}

const address = (moves) => `#${moves.map(([, reply]) => `/${encodeURIComponent(reply)}`).join("")}`;
const go = (moves) => (location.hash = address(moves));

function render() {
  const { node, moves } = followed();
  const all = [...before, ...moves];
  const played = ([guess, reply]) => (draw.merged ? [draw.reply(guess, reply)] : [draw.guess(guess), " → ", draw.reply(guess, reply)]);
  byId("history").replaceChildren(...all.map((move) => make("li", "", ...played(move))));
  const going = repliesOf(node).length > 0;
  const lead = going ? `${counted(node[0], "candidate")}. Try:` : isWin(node) ? "Found it:" : "The answer is:";
  byId("now").dataset[going ? "guess" : "answer"] = node[1];
  delete byId("now").dataset[going ? "answer" : "guess"];
  byId("now").replaceChildren(
    make("p", "", lead),
    make("p", "main", draw.guess(node[1])),
    draw.extra ? draw.extra(node, all) : "",
    going ? make("p", "", "What is the reply?", make("small", "", draw.legend ?? "")) : "",
  );
  const buttons = repliesOf(node).map(([reply, child]) => {
    const left = isWin(nodes[child]) ? "right" : `${nodes[child][0].toLocaleString("en")} left`;
    const button = make("button", "", draw.reply(node[1], reply), make("small", "", left));
    button.dataset.reply = reply;
    button.onclick = () => go([...moves, [node[1], reply]]);
    return button;
  });
  byId("replies").replaceChildren(...buttons);
  byId("back").disabled = byId("restart").disabled = moves.length === 0;
  byId("back").onclick = () => go(moves.slice(0, -1));
  byId("restart").onclick = () => go([]);
  byId("link").href = address(moves);
}

// Branches are built when they are first opened, so a large tree costs nothing.
function branch(node, lead, level) {
  const onward = repliesOf(node).filter(([, child]) => !isWin(nodes[child]));
  const label = [...lead, repliesOf(node).length ? "" : "= ", draw.guess(node[1])];
  if (!onward.length) return make("div", "leaf", ...label);
  const details = make("details", "", make("summary", "", ...label, make("small", "", counted(node[0], "candidate"))));
  const fill = () => {
    if (details.children.length > 1) return;
    details.append(...onward.map(([reply, child]) => branch(nodes[child], [draw.reply(node[1], reply), " → "], level + 1)));
  };
  details.addEventListener("toggle", fill);
  details.open = level < depth;
  if (details.open) fill();
  return details;
}

addEventListener("hashchange", () => {
  render();
  byId("now").focus();
});
render();
byId("tree").append(branch(nodes[0], [], 0));
