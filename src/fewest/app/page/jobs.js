// Long searches: watching them, stopping them, and their files.
const POLL = 300; // milliseconds
const FILE_NAMES = {
  "strategy.json": "The strategy", "strategy.html": "Its page", "proof.jsonl.gz": "The proof",
  "key.docx": "Word", "key.html": "Page", "key.md": "Markdown", "key.txt": "Text", "key.json": "Strategy",
};
const writeNumber = (number) => number.toLocaleString("en", { maximumFractionDigits: 3 });

function drawShape(tag, attributes, ...children) {
  const shape = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
  shape.append(...children);
  return shape;
}

// Each point has a time, a lower bound and any upper bound. The first, loose bounds may lie off the chart.
function drawBounds(points, seconds, unit) {
  if (!points.length) return "";
  const [, lower, upper] = points.at(-1);
  const middle = points.find(([time, low, high]) => low > 0 && high !== null && time >= seconds / 20) ?? points.at(-1);
  const reach = Math.max((middle[2] ?? lower * 1.1) - middle[1], (upper ?? lower) / 10, 1e-9);
  const [bottom, top] = [middle[1] - reach / 2, (middle[2] ?? lower) + reach / 2];
  const y = (value) => 100 - 100 * Math.min(Math.max((value - bottom) / (top - bottom), 0), 1);
  const trace = (side, name) => {
    const known = points.filter((point) => point[side] !== null);
    const steps = known.map((point, at) => `${at ? "H" : "M"}${(100 * point[0]) / seconds}${at ? "V" : ","}${y(point[side])}`);
    return drawShape("path", { class: name, d: steps.length ? `${steps.join("")}H100` : "" });
  };
  const chart = drawShape("svg", { viewBox: "0 -3 100 106", preserveAspectRatio: "none", "aria-hidden": true }, trace(2, "upper"), trace(1, "lower"));
  const legend = make("figcaption", "", make("span", "upper", `Best strategy found: ${upper === null ? "none yet" : `${writeNumber(upper)} ${unit}`}`), make("span", "lower", `None is better than: ${writeNumber(lower)}`));
  return make("figure", "", legend, chart, make("p", "quiet axis-ends", make("span", "", "0 s"), make("span", "", `${seconds.toFixed(1)} s`)));
}

// Fills `box` until the job ends, and gives its result. It gives nothing if it failed, or the screen was left.
// With the `unit` of its bounds, it charts them.
async function watch(job, box, unit) {
  const [activity, chart] = [make("p", "quiet"), make("div")];
  const stop = makeButton("", catching(() => {}, async () => ((stop.disabled = true), call(`/jobs/${job}/stop`, {}))), "Stop, and keep the best so far");
  box.replaceChildren(stop, chart, activity);
  if (document.activeElement === byId("screen")) stop.focus({ preventScroll: true });
  while (box.isConnected) {
    const state = await call(`/jobs/${job}`).catch((error) => ({ error: error.message, points: [] }));
    const { points, seconds, result, error } = state;
    if (unit) chart.replaceChildren(drawBounds(result?.bounds ? [...points, [seconds, ...result.bounds]] : points, seconds, unit));
    activity.textContent = `${state.activity} (${Math.round(seconds)} s)`;
    if (error) box.replaceChildren(makeAlert("failure", reword(error)));
    if (result) {
      const verdict = withId(`verdict-${job}`, make("div", "verdict", ...paragraphs([...result.lines, ...result.warnings])));
      verdict.role = "status";
      const files = result.files.map((name) => Object.assign(link(`/jobs/${job}/${name}`, "button", FILE_NAMES[name]), { download: name }));
      box.replaceChildren(verdict, chart, files.length ? make("p", "tools", "Download: ", ...files) : "");
      if (document.activeElement === document.body) Object.assign(verdict, { tabIndex: -1 }).focus();
      if (box.isConnected && result.command) showCommand(result.command);
    }
    if (error || result) return box.isConnected ? result : undefined;
    await new Promise((resume) => setTimeout(resume, POLL));
  }
}

function drawFrame(job, name, title) {
  const frame = Object.assign(make("iframe"), { title, sandbox: "allow-scripts allow-forms", src: `/jobs/${job}/${name}?view` });
  return card(title, frame);
}
