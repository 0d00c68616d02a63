// The list of trials. The address holds all of its state, so links, reloads and Back all agree.

const PER_PAGE = 25;
const MOST_SUGGESTED = 50;
const FILTERS = ["model", "cell", "result", "problem"];
const named = new Set();
const trials = index.trials.map(([cell, problem, sample, verdict, calls, inferred, id, place]) => {
  const key = named.has(id) ? `${id}.${cell}` : `${id}`; // versions of a cell share trials
  named.add(id);
  return { key, cell, sample, calls, inferred, place, problem: index.words[problem], verdict: index.words[verdict] };
});
const distinct = (items, name) => [...new Set(items.map((item) => item[name]))];
const problems = distinct(trials, "problem");
let page = 0;

function matches(trial, { model, cell, result, problem }) {
  const failed = trial.verdict !== "solved" && trial.verdict !== "unjudged";
  return (!model || cells[trial.cell].model === model)
    && (!cell || trial.cell === Number(cell))
    && (!result || trial.verdict === result || (result === "failed" && failed))
    && (!problem || trial.problem === problem);
}

/** The address of the list as it stands, were just these trials open. */
function stateOf(views = document.querySelectorAll(".trial[open]")) {
  const listed = (name) => [...views].map(({ dataset }) => dataset[name]).join().replace(/,+$/, "");
  const filters = Object.fromEntries(FILTERS.map((name) => [name, byId(name).value.trim()]));
  return { ...filters, page: page && page + 1, trial: listed("key"), beside: listed("beside") };
}

function headingOf(trial) {
  const colour = { solved: "good", unjudged: "faint" }[trial.verdict] ?? "bad";
  const details = [cells[trial.cell].label, counted(trial.calls, "call"), trial.inferred && "inferred"];
  return [
    make("span", `verdict ${colour}`, trial.verdict),
    make("span", "", `${trial.problem}, sample ${trial.sample}`),
    make("span", "faint", details.filter(Boolean).join(" · ")),
  ];
}

/** The same problem in each other cell of its suite, by the same sample if there is one. */
function counterpartsOf(trial) {
  const found = new Map();
  for (const other of trials) {
    const same = other.problem === trial.problem && cells[other.cell].suite === cells[trial.cell].suite;
    const wanted = !found.has(other.cell) || other.sample === trial.sample;
    if (same && wanted && other.cell !== trial.cell) found.set(other.cell, other);
  }
  return [...found.values()];
}

function linkTo(view) {
  const [link, status] = [make("a", "link", "Copy a link to this trial"), make("span", "faint")];
  link.href = hashOf(stateOf([view]));
  status.setAttribute("role", "status");
  onPlainClick(link, async () => {
    try {
      await navigator.clipboard.writeText(link.href);
      status.textContent = "Copied.";
    } catch {
      status.textContent = `The browser would not copy it: ${link.href}`;
    }
  });
  return [link, status];
}

function fill(view, trial, besideKey) {
  const others = counterpartsOf(trial);
  const beside = others.find((other) => other.key === besideKey);
  const choice = make("select", "beside", new Option("nothing", ""), others.map((other) => (
    new Option(`${cells[other.cell].label}: ${other.verdict}`, other.key, false, other === beside)
  )));
  choice.addEventListener("input", () => {
    fill(view, trial, choice.value);
    amend(stateOf());
    view.querySelector(".beside").focus();
  });
  view.dataset.beside = beside?.key ?? "";
  const column = (one) => make("div", "", make("p", "heading", headingOf(one)), storyView(one));
  view.lastChild.replaceChildren(
    make("div", "controls", linkTo(view), others.length && make("label", "", "Beside ", choice)),
    beside ? make("div", "pair", column(trial), column(beside)) : storyView(trial),
  );
  view.open = true;
  showMarks(view);
}

function trialView(trial) {
  const view = make("details", "trial", make("summary", "", headingOf(trial)), make("div", ""));
  view.dataset.key = trial.key;
  view.firstChild.id = `trial-${trial.key}`;
  view.firstChild.addEventListener("click", (event) => {
    event.preventDefault();
    if (view.open) view.open = false;
    else fill(view, trial);
    amend(stateOf());
  });
  return view;
}

/** Draws the filters and the list from the address, and says what in it cannot be shown. */
function show() {
  const state = address();
  const notices = [];
  for (const name of FILTERS) {
    const control = byId(name);
    if (control.value.trim() !== (state[name] ?? "")) control.value = state[name] ?? "";
    if (control.selectedIndex < 0) {
      notices.push(`This report has no ${name} ${state[name]}.`);
      control.value = state[name] = "";
    }
  }
  const chosen = trials.filter((trial) => matches(trial, state));
  const [keys, besides] = [state.trial, state.beside].map((list) => list?.split(",") ?? []);
  const first = chosen.findIndex((trial) => keys.includes(trial.key));
  const wanted = first < 0 ? (parseInt(state.page, 10) || 1) - 1 : Math.floor(first / PER_PAGE);
  page = Math.max(0, Math.min(wanted, Math.ceil(chosen.length / PER_PAGE) - 1));
  const start = page * PER_PAGE;
  const listed = chosen.slice(start, start + PER_PAGE);
  const views = listed.map(trialView);
  byId("list").replaceChildren(...views);
  byId("place").textContent = views.length
    ? `${(start + 1).toLocaleString("en")} to ${(start + views.length).toLocaleString("en")} of ${counted(chosen.length, "trial")}`
    : "no trials";
  byId("previous").disabled = page === 0;
  byId("next").disabled = start + PER_PAGE >= chosen.length;
  keys.forEach((key, n) => {
    const row = listed.findIndex((trial) => trial.key === key);
    if (row >= 0) fill(views[row], listed[row], besides[n]);
    else if (trials.some((trial) => trial.key === key)) notices.push(`Trial ${key} is not among those listed.`);
    else notices.push(`This report has no trial ${key}.`);
    if (row >= 0 && besides[n] && !views[row].dataset.beside) notices.push(`Trial ${besides[n]} cannot be put beside trial ${key}.`);
  });
  byId("notice").textContent = notices.join(" ");
  if (notices.length) amend({ ...stateOf(), section: state.section });
}

/** Goes to what the address names. */
function arrive() {
  const { section } = address();
  const opened = !byId("notice").textContent && document.querySelector(".trial[open]");
  if (section) moveTo(byId(section));
  else if (location.hash.includes("=")) moveTo(opened || byId("trials"));
}

function traverse() {
  show();
  if (returnToPlace()) return;
  if (location.hash) arrive();
  else moveTo(document.body, document.querySelector("h1"));
}

/** Other clicks, such as those for a new tab, are the browser's. */
function onPlainClick(link, act) {
  link.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    act();
  });
}

/** A section's link keeps the list as it is, and a cell's lists all its trials. */
function follow(link) {
  const { section, ...state } = address(link.hash);
  link.focus(); // as not every browser does on a click
  advance(section ? { ...stateOf(), section } : state);
  if (!section) show();
  arrive();
}

function suggest() {
  const typed = byId("problem").value.trim();
  const names = problems.filter((name) => name.includes(typed)).slice(0, MOST_SUGGESTED);
  byId("problems").replaceChildren(...names.map((name) => new Option(name)));
}

function turn(pages) {
  advance({ ...stateOf([]), page: page + pages + 1 });
  show();
  moveTo(byId("trials"), byId("list").querySelector("summary"));
}

const verdicts = new Set(["solved", "failed", ...distinct(trials, "verdict").sort()]);
for (const verdict of verdicts) byId("result").append(new Option(verdict, verdict));
for (const model of distinct(cells, "model")) byId("model").append(new Option(model, model));
cells.forEach(({ label }, place) => byId("cell").append(new Option(label, place)));
for (const name of FILTERS) {
  byId(name).addEventListener("input", () => {
    const typing = name === "problem" && address().problem; // a name is one step of history
    (typing ? amend : advance)({ ...stateOf([]), page: "" });
    show();
  });
}
for (const event of ["focus", "input"]) byId("problem").addEventListener(event, suggest);
document.querySelectorAll("a[href^='#']").forEach((link, n) => {
  link.id = `link-${n}`;
  onPlainClick(link, () => follow(link));
});
byId("previous").addEventListener("click", () => turn(-1));
byId("next").addEventListener("click", () => turn(1));
addEventListener("popstate", traverse);
addEventListener("pageshow", () => {
  show();
  arrive();
});
