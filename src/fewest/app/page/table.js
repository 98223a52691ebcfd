// A table on its way to a key: the file, and how each of its columns is read.
const ROLES = { name: "names the things", target: "is what to find out", weight: "says how common", states: "is a test with states", measurement: "is a measurement", ignore: "is left out" };
const READING = { sheet: "The sheet of a workbook", encoding: "The file’s encoding, such as cp1252", unknown: "Cells that mean unknown, between commas" };

function readTableQuestion(choices) {
  const roles = Object.fromEntries(choices.getAll("role").map((each) => each.split(/:(.*)/s, 2).reverse()));
  const texts = Object.fromEntries(["title", ...Object.keys(READING)].map((name) => [name, choices.get(name) ?? ""]));
  return { upload: choices.get("upload"), roles, couplets: choices.has("couplets"), transpose: choices.has("transpose"), ...texts };
}

function drawDropZone() {
  const input = Object.assign(make("input"), { type: "file", accept: data.kinds.join(",") });
  const send = (file) =>
    catching(
      (message) => complain("file", message),
      async () => {
        if (file.size > data.most) throw new Refusal(`“${file.name}” is too large: the limit is ${Math.floor(data.most / 1e6)} MB.`);
        location.hash = `#/key?upload=${await call(`/uploads?name=${encodeURIComponent(file.name)}`, file, "application/octet-stream")}`;
      },
    )();
  input.onchange = () => input.files[0] && send(input.files[0]);
  const hint = "A spreadsheet with a row for each thing and a column for each test, a NEXUS or SDD file, or a zipped DELTA folder. It stays on this computer.";
  const zone = make("section", "card drop", field("file", "Drop a table here, or choose one", input, hint));
  zone.ondragover = (event) => event.preventDefault();
  zone.ondrop = (event) => (event.preventDefault(), event.dataTransfer.files[0] && send(event.dataTransfer.files[0]));
  return zone;
}

function drawColumn([title, role, examples], at, question, isDeclared) {
  const offered = Object.entries(ROLES).filter(([each]) => !isDeclared || [role, "ignore", "target"].includes(each));
  const select = makeSelect(Object.fromEntries([...(role && !(title in question.roles) ? [] : [["", "as the file suggests"]]), ...offered]), role);
  select.onchange = () => {
    const isSingle = ["name", "target", "weight"].includes(select.value);
    const others = Object.entries(question.roles).filter(([each, its]) => each !== title && !(isSingle && its === select.value));
    go({ role: [...others, [title, select.value]].filter(([, its]) => its).map(([each, its]) => `${its}:${each}`), job: null });
  };
  return field(`column-${at}`, title || "(no title)", select, examples);
}

function drawTable(table, question) {
  const check = (name, label) => {
    const box = Object.assign(make("input"), { type: "checkbox", id: `field-${name}`, checked: question[name], onchange: () => go({ [name]: box.checked ? "yes" : null, job: null }) });
    return make("label", "check", box, label);
  };
  const title = makeInput(question.title, { spellcheck: true, autocapitalize: "sentences", oninput: () => note({ title: title.value || null }) });
  const reading = Object.entries(READING).map(([name, hint]) => field(name, name, makeInput(question[name], { onchange: ({ target }) => goAfterClick({ [name]: target.value.trim() || null, job: null }) }), hint));
  const more = make("details", "", make("summary", "", "Sheet, encoding and unknown cells"), make("div", "fields", ...reading));
  more.open = Object.keys(READING).some((name) => question[name]) || !table.columns.length;
  const columns = table.columns.map((column, at) => drawColumn(column, at, question, table.is_declared));
  const list = make("details", "", make("summary", "", `How its ${counted(columns.length, "column is", "columns are")} read`), make("div", "fields", ...columns));
  list.open = !readPlace().choices.has("job") && (columns.length <= 40 || Object.keys(question.roles).length > 0);
  const form = make(
    "form",
    "card",
    make("h2", "", table.name),
    ...paragraphs([...table.notes, ...table.warnings], "quiet"),
    list,
    more,
    make("div", "fields", field("title", "Title of the key", title), check("couplets", "Two leads at every step"), table.is_declared ? "" : check("transpose", "The things are the columns")),
    makeAlert("error-start"),
    Object.assign(primary("Make the key"), { disabled: "fault" in table }),
  );
  form.onsubmit = catching(
    (message) => complain("start", message),
    async () => go({ job: await call("/start/key", readTableQuestion(readPlace().choices)) }),
  );
  return withId("table", form);
}

// Beside the column that it quotes, if there is one.
function showTableFault({ fault, columns }) {
  const at = columns.findIndex(([title]) => fault.includes(`'${title}'`));
  complain(at < 0 ? "start" : `column-${at}`, reword(fault));
}
