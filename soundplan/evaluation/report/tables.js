// Sorting, saving and printing the tables and the figures.

function sortBy(heading) {
  const [body] = heading.closest("table").tBodies;
  const column = heading.cellIndex;
  const before = heading.getAttribute("aria-sort");
  const rising = before ? before === "descending" : column === 0;
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", rising ? "ascending" : "descending");
  const text = (row) => row.cells[column].firstChild?.textContent ?? "";
  const figure = (row) => parseFloat(text(row).replace(/[$,<>]/g, ""));
  const blank = (row) => column > 0 && Number.isNaN(figure(row));
  const order = column
    ? (a, b) => figure(a) - figure(b)
    : (a, b) => text(a).localeCompare(text(b), "en", { numeric: true });
  body.append(...[...body.rows].sort((a, b) => blank(a) - blank(b) || order(a, b) * (rising ? 1 : -1)));
}

function save(button) {
  const [owner, form] = [button.closest("[data-name]"), button.dataset.save];
  const text = form === "svg"
    ? new XMLSerializer().serializeToString(owner.querySelector("svg"))
    : JSON.parse(owner.querySelector("script").textContent)[form];
  const href = URL.createObjectURL(new Blob([text]));
  Object.assign(document.createElement("a"), { href, download: `${owner.dataset.name}.${form}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

document.addEventListener("click", ({ target }) => {
  if (target.matches("thead button")) sortBy(target.parentNode);
  if (target.matches("[data-save]")) save(target);
});

// A browser does not know that the sticky column covers part of a table.
document.addEventListener("focusin", ({ target }) => {
  if (!target.matches("thead th + th :focus-visible")) return;
  target.closest(".wide").style.scrollPaddingLeft = `${target.closest("tr").cells[0].offsetWidth}px`;
  target.parentNode.scrollIntoView({ block: "nearest", inline: "nearest" });
});

addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll(":is(#tables, #others) > details:not([open], #settings), .left-out:not([open])");
  const unfold = (open) => folded.forEach((details) => { details.open = open; });
  unfold(true);
  addEventListener("afterprint", () => unfold(false), { once: true });
});
