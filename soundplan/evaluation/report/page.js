// Every text enters the page as a text node, so nothing that a model wrote can act as markup.
"use strict";
const PER_PAGE = 25;
const LONG = 600; // characters; a longer prompt starts folded
const byId = (id) => document.getElementById(id);
const index = JSON.parse(byId("index").textContent);
const trials = index.trials.map(([cell, problem, sample, verdict, calls, story, reading]) => (
  { cell, problem, sample, verdict, calls, story, reading }
));
const labels = [...byId("cell").options].slice(1).map((option) => option.text);
const counted = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
let page = 0;

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

function fold(title, content, open) {
  return Object.assign(make("details", "", make("summary", "", title), content), { open });
}

function replyView(text, mark) {
  if (!mark) return make("pre", "reply", text || "(empty)");
  const characters = Array.from(text); // Python counted code points
  const part = (start, end) => characters.slice(start, end).join("");
  return make("pre", "reply", part(0, mark[0]), make("mark", "", part(...mark)), part(mark[1]));
}

function roundView(round, unpack) {
  const view = make("div", "round");
  const failing = round.flaws.map(([step]) => step);
  const plan = make("ol", "plan");
  const steps = unpack(round.plan).split("\n").filter(Boolean);
  steps.forEach((step, n) => {
    plan.append(make("li", "", failing.includes(n + 1) ? make("mark", "", step) : step));
  });
  const unmarked = !round.mark && failing.some(Boolean);
  if (steps.length) view.append(fold(`plan as ${round.reading ?? "read"}: ${counted(steps.length, "step")}`, plan, unmarked));
  for (const [, message] of round.flaws) view.append(make("p", "bad", unpack(message)));
  if (!round.flaws.length) view.append(make("p", "good", "The plan is valid."));
  return view;
}

function storyView(place) {
  const bundle = JSON.parse(byId(`bundle-${Math.floor(place / index.bundle)}`).textContent);
  const story = bundle.transcripts[place % index.bundle];
  const unpack = (parts) => parts.map((part) => bundle.paragraphs[part]).join("\n\n");
  const view = make("div", "story");
  const roundsAfter = (call) => story.rounds.filter((round) => round.call === call);
  const judge = (call) => roundsAfter(call).forEach((round) => view.append(roundView(round, unpack)));
  judge(0);
  story.calls.forEach(([repeated, messages, reply], n) => {
    view.append(make("h3", "", `Call ${n + 1}`));
    if (repeated) view.append(make("p", "role", `after ${counted(repeated, "message")} shown above`));
    for (const [role, parts] of messages) {
      const text = unpack(parts);
      const title = text.length > LONG ? `${role}: ${counted(text.length, "character")}` : role;
      view.append(fold(title, make("pre", "", text), text.length <= LONG));
    }
    const mark = roundsAfter(n + 1).find((round) => round.mark)?.mark;
    view.append(make("div", "role", "reply"), replyView(unpack(reply), mark));
    judge(n + 1);
  });
  if (story.reason) view.append(make("p", "faint", `Ended: ${story.reason}`));
  return view;
}

function trialView(trial) {
  const colour = { solved: "good", unjudged: "faint" }[trial.verdict] ?? "bad";
  const view = make("details", "trial", make("summary", "",
    make("span", `verdict ${colour}`, trial.verdict),
    make("span", "", `${trial.problem}, sample ${trial.sample}`),
    make("span", "faint", `${labels[trial.cell]} · ${counted(trial.calls, "call")}${
      trial.reading === "inferred" ? " · inferred" : ""}`),
  ));
  view.addEventListener("toggle", () => view.append(storyView(trial.story)), { once: true });
  return view;
}

function show(wanted) {
  const [cell, result, problem] = ["cell", "result", "problem"].map((id) => byId(id).value);
  const chosen = trials.filter((trial) => (cell === "" || trial.cell === Number(cell))
    && (result === "" || trial.verdict === result) && trial.problem.includes(problem.trim()));
  page = wanted;
  const start = page * PER_PAGE;
  const shown = chosen.slice(start, start + PER_PAGE);
  byId("list").replaceChildren(...shown.map(trialView));
  byId("place").textContent = shown.length
    ? `${start + 1} to ${start + shown.length} of ${counted(chosen.length, "trial")}`
    : "no trials";
  byId("previous").disabled = page === 0;
  byId("next").disabled = start + PER_PAGE >= chosen.length;
}

for (const verdict of [...new Set(trials.map((trial) => trial.verdict))].sort()) {
  byId("result").append(new Option(verdict));
}
for (const id of ["cell", "result", "problem"]) byId(id).addEventListener("input", () => show(0));
byId("previous").addEventListener("click", () => show(page - 1));
byId("next").addEventListener("click", () => show(page + 1));
show(0);
