// One trial: where its last attempt fails, its problem, and its conversation.

const LONG = 600; // characters; a longer prompt starts folded
const byId = (id) => document.getElementById(id);
const index = JSON.parse(byId("index").textContent);
const cells = index.cells.map(([label, suite, model, question, domain]) => (
  { label, suite, model, question, domain: index.words[domain] }
));
const counted = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
const linesOf = (text) => text.split("\n").filter(Boolean);

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

function fold(title, content, open = false) {
  return Object.assign(make("details", "", make("summary", "", title), content), { open });
}

function recordOf(trial) {
  const bundle = JSON.parse(byId(`bundle-${Math.floor(trial.place / index.bundle)}`).textContent);
  const record = bundle.trials[trial.place % index.bundle];
  const text = (place) => bundle.texts[place];
  const unpack = (places) => places.map(text).join("\n\n");
  return {
    problem: unpack(record.problem),
    english: JSON.parse(text(record.english)),
    renamed: JSON.parse(text(record.renamed)),
    reason: text(record.reason),
    calls: record.calls.map(([repeated, messages, reply, reasoning]) => ({
      repeated,
      messages: messages.map(([role, places]) => [role, unpack(places)]),
      reply: unpack(reply),
      reasoning: unpack(reasoning),
    })),
    rounds: record.rounds.map(([call, plan, answer, flaws, mark, reading, blamed, state]) => ({
      call, mark, reading, blamed,
      plan: linesOf(text(plan)),
      answer: text(answer),
      flaws: flaws.map(([step, message]) => ({ step, message: text(message) })),
      state: linesOf(text(state)),
    })),
  };
}

function replyView(text, mark) {
  if (!mark) return make("pre", "reply", text || "(empty)");
  const characters = Array.from(text); // Python counted code points
  const part = (start, end) => characters.slice(start, end).join("");
  return make("pre", "reply", part(0, mark[0]), make("mark", "", part(...mark)), part(mark[1]));
}

function verdictView(round, passed, question = "plan") {
  if (!round.flaws.length) return make("p", "good", question === "plan" ? "The plan is valid." : "The answer is right.");
  if (passed) return make("p", "good", "No plan exists, as the answer says.");
  return round.flaws.map(({ message }) => make("p", "bad", message));
}

function attemptView(round) {
  const failing = round.flaws.map(({ step }) => step);
  const marked = [round.blamed, ...failing];
  const steps = round.plan.map((step, n) => make("li", "", marked.includes(n + 1) ? make("mark", "", step) : step));
  const part = (title, content) => make("div", "", make("div", "role", title), content);
  return make("div", "attempt",
    steps.length && part(`${counted(steps.length, "step")}, as ${round.reading ?? "read"}`, make("ol", "plan", steps)),
    round.answer && part("answer", make("pre", "answer", round.answer)),
    round.state.length && part(
      failing[0] ? `state at step ${failing[0]}` : "state at the end",
      make("div", "state", round.state.map((fact) => make("span", "", fact))),
    ));
}

function keyView(title, pairs) {
  const entries = pairs.map(([shown, own]) => make("span", "", `${shown} = ${own}`));
  return entries.length && [make("div", "role", title), make("div", "key", entries)];
}

function conversationView(record) {
  const after = (call) => record.rounds.filter((round) => round.call === call);
  const earlier = (call) => after(call).filter((round) => round !== record.rounds.at(-1)).flatMap((round) => (
    [verdictView(round), fold("that attempt", attemptView(round))].flat()
  ));
  return [...earlier(0), ...record.calls.flatMap(({ repeated, messages, reply, reasoning }, n) => [
    make("h4", "", `Call ${n + 1}`),
    repeated && make("p", "role", `after ${counted(repeated, "message")} shown above`),
    !repeated && !messages.length && make("p", "role", "No prompt was recorded."),
    ...messages.map(([role, text]) => (text.length > LONG
      ? fold(`${role}: ${counted(text.length, "character")}`, make("pre", "", text))
      : fold(role, make("pre", "", text), true))),
    reasoning && fold(`reasoning: ${counted(reasoning.length, "character")}`, make("pre", "", reasoning)),
    make("div", "role", "reply"),
    replyView(reply, after(n + 1).find((round) => round.mark)?.mark),
    ...earlier(n + 1),
  ])];
}

function storyView(trial) {
  const record = recordOf(trial);
  const last = record.rounds.at(-1);
  const passed = trial.verdict === "solved";
  return make("div", "story",
    trial.verdict === "unjudged" && make("p", "faint", `Unjudged: ${record.reason}`),
    last && verdictView(last, passed, cells[trial.cell].question),
    last && attemptView(last),
    !passed && trial.verdict !== "unjudged" && record.reason && make("p", "faint", `Ended: ${record.reason}`),
    keyView("English name = object", record.english),
    keyView("name shown = original name", record.renamed),
    fold(record.renamed.length ? "problem, in its original names" : "problem", make("pre", "problem", record.problem), true),
    fold("domain", make("pre", "", cells[trial.cell].domain)),
    conversationView(record));
}

/** Scrolls each box of `view` to its marked step, and leaves the page where it is. */
function showMarks(view) {
  for (const box of view.querySelectorAll("pre:has(mark), .plan:has(mark)")) {
    const above = box.querySelector("mark").getBoundingClientRect().top - box.getBoundingClientRect().top;
    box.scrollTop += above - box.clientHeight / 2;
  }
}
