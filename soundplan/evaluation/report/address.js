// The address, and moving about the page. The address holds all that the list of trials shows.

const SECTIONS = [...document.querySelectorAll("main > section")].map(({ id }) => id);

/** What a fragment such as `#terms&model=m&trial=3,5` says. A section's name stands alone. */
function address(hash = location.hash) {
  const entries = [...new URLSearchParams(hash.slice(1))];
  const section = entries.find(([name]) => SECTIONS.includes(name))?.[0];
  return { ...Object.fromEntries(entries.filter(([, value]) => value)), section };
}

function hashOf({ section, ...state }) {
  const rest = new URLSearchParams(Object.entries(state).filter(([, value]) => value));
  return `#${[section, rest.toString().replaceAll("%2C", ",")].filter(Boolean).join("&") || "trials"}`;
}

/** Changes the address within one step of history. */
const amend = (state) => history.replaceState(null, "", hashOf(state));

/** Adds a step of history. The one that is left keeps its place, for Back. */
function advance(state) {
  history.scrollRestoration = "manual";
  history.replaceState({ scroll: scrollY, focus: document.activeElement.id }, "");
  if (hashOf(state) !== location.hash) history.pushState(null, "", hashOf(state));
}

/** Scrolls to `region`, and gives the focus to `element`, which is then in view. */
function moveTo(region, element = region.querySelector("h2, summary") ?? region) {
  if (element.tabIndex < 0) element.tabIndex = -1;
  region.scrollIntoView();
  element.focus();
}

/** Goes back to where this step of history was left, and says whether that is known. */
function returnToPlace() {
  const element = byId(history.state?.focus ?? "");
  if (!element) return false;
  scrollTo(0, history.state.scroll);
  element.focus();
  return true;
}
