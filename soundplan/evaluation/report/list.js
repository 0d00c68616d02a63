// The list of trials. The address holds all of its state, so links, reloads and Back all agree.

const PER_PAGE = 25;
const MOST_SUGGESTED = 50;
const FILTERS = ["model", "cell", "result", "problem"];
const trials = index.trials.map(([cell, problem, sample, verdict, calls, inferred, id, place]) => (
  { cell, sample, calls, inferred, id, place, problem: index.words[problem], verdict: index.words[verdict] }
));
const distinct = (items, name) => [...new Set(items.map((item) => item[name]))];
const problems = distinct(trials, "problem");
const address = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const hashOf = (state) => `#${new URLSearchParams(Object.entries(state).filter(([, value]) => value)).toString() || "trials"}`;
let page = 0;

function matches(trial, { model, cell, result, problem }) {
  const failed = trial.verdict !== "solved" && trial.verdict !== "unjudged";
  return (!model || cells[trial.cell].model === model)
    && (!cell || trial.cell === Number(cell))
    && (!result || trial.verdict === result || (result === "failed" && failed))
    && (!problem || trial.problem === problem);
}

function remember(changes, how = "pushState") {
  const { trials: _, ...state } = { ...address(), ...changes };
  history[how](null, "", hashOf(state));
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

function fill(view, trial, besideId) {
  const others = counterpartsOf(trial);
  const beside = others.find((other) => other.id === besideId);
  const choice = make("select", "beside", new Option("nothing", ""), others.map((other) => (
    new Option(`${cells[other.cell].label}: ${other.verdict}`, other.id, false, other === beside)
  )));
  choice.addEventListener("input", () => {
    remember({ trial: trial.id, beside: choice.value }, "replaceState");
    fill(view, trial, Number(choice.value));
    view.querySelector(".beside").focus();
  });
  const link = make("a", "link", "Link to this trial");
  link.href = hashOf({ trial: trial.id, beside: beside?.id });
  const column = (one) => make("div", "", make("p", "heading", headingOf(one)), storyView(one));
  view.replaceChildren(
    view.firstChild,
    make("div", "controls", link, others.length && make("label", "", "Beside ", choice)),
    beside ? make("div", "pair", column(trial), column(beside)) : storyView(trial),
  );
  view.open = true;
  showMarks(view);
}

function trialView(trial) {
  const view = make("details", "trial", make("summary", "", headingOf(trial)));
  view.firstChild.addEventListener("click", (event) => {
    event.preventDefault();
    if (view.open) view.open = false;
    else fill(view, trial);
    remember({ trial: view.open ? trial.id : "", beside: "" }, "replaceState");
  });
  return view;
}

/** Draws the filters and the list from the address, and gives the trial that it opens. */
function show() {
  const state = address();
  for (const name of FILTERS) {
    const control = byId(name);
    if (control.value.trim() !== (state[name] ?? "")) control.value = state[name] ?? "";
    if (control.selectedIndex < 0) control.value = state[name] = ""; // a link from another report
  }
  const chosen = trials.filter((trial) => matches(trial, state));
  const opened = chosen.findIndex((trial) => trial.id === Number(state.trial));
  const wanted = opened < 0 ? (parseInt(state.page, 10) || 1) - 1 : Math.floor(opened / PER_PAGE);
  page = Math.max(0, Math.min(wanted, Math.ceil(chosen.length / PER_PAGE) - 1));
  const start = page * PER_PAGE;
  const views = chosen.slice(start, start + PER_PAGE).map(trialView);
  byId("list").replaceChildren(...views);
  byId("place").textContent = views.length
    ? `${(start + 1).toLocaleString("en")} to ${(start + views.length).toLocaleString("en")} of ${counted(chosen.length, "trial")}`
    : "no trials";
  byId("previous").disabled = page === 0;
  byId("next").disabled = start + PER_PAGE >= chosen.length;
  if (opened >= 0) fill(views[opened - start], chosen[opened], Number(state.beside));
  return views[opened - start];
}

function arrive() {
  const opened = show();
  if (location.hash.includes("=")) (opened ?? byId("trials")).scrollIntoView();
}

function suggest() {
  const typed = byId("problem").value.trim();
  const names = problems.filter((name) => name.includes(typed)).slice(0, MOST_SUGGESTED);
  byId("problems").replaceChildren(...names.map((name) => new Option(name)));
}

function turn(pages) {
  remember({ page: page + pages + 1, trial: "", beside: "" });
  show();
  byId("trials").scrollIntoView();
}

const verdicts = new Set(["solved", "failed", ...distinct(trials, "verdict").sort()]);
for (const verdict of verdicts) byId("result").append(new Option(verdict, verdict));
for (const model of distinct(cells, "model")) byId("model").append(new Option(model, model));
cells.forEach(({ label }, place) => byId("cell").append(new Option(label, place)));
for (const name of FILTERS) {
  byId(name).addEventListener("input", ({ target }) => {
    const typing = name === "problem" && address().problem; // a name is one step of history
    const value = name === "problem" ? target.value.trim() : target.value;
    remember({ [name]: value, page: "", trial: "", beside: "" }, typing ? "replaceState" : "pushState");
    show();
  });
}
for (const event of ["focus", "input"]) byId("problem").addEventListener(event, suggest);
for (const link of document.querySelectorAll("nav a")) {
  link.addEventListener("click", (event) => {
    event.preventDefault(); // so that the address keeps the filters
    byId(link.hash.slice(1)).scrollIntoView();
  });
}
byId("previous").addEventListener("click", () => turn(-1));
byId("next").addEventListener("click", () => turn(1));
addEventListener("hashchange", arrive);
addEventListener("pageshow", arrive);
