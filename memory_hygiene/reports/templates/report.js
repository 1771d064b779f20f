const data = JSON.parse(document.getElementById("data").textContent);
const FIRST = 15;
const MORE = 100;
const OPTIONS = 50;

function heading(row, ...extras) {
  const notes = extras.filter(Boolean).map((extra) => make("span", "quiet", extra));
  return [make("span", "tag " + row.kind, row.kind), make("b", "place", row.place), ...notes, sentence(row.text)];
}

function expandable(head, open, body) {
  const details = make("details", "", make("summary", "", ...head));
  details.addEventListener("toggle", () => details.append(make("div", "body", ...body())), { once: true });
  details.open = open;
  return details;
}

function sides(row) {
  const side = (label, content) => make("div", "", make("small", "", label), content);
  const parts = row.words && (row.subject ? row.words.split(row.subject) : [row.words]);
  const words = parts && parts.flatMap((part, at) => [at && make("mark", "", row.subject), part]);
  const own = [
    words && side("The page says", make("pre", "diff", make("span", "", ...words))),
    row.hunk && side("The code", hunk(row.hunk)),
  ];
  return own.some(Boolean) && make("div", "sides", ...own);
}

const views = {
  findings: (row, first) =>
    expandable(heading(row, row.rule, row.new && "new since the last run"), first, () => [
      sides(row),
      proof(row),
      labelled("Fix", row.fix && sentence(row.fix)),
      labelled("Proposed", "proposal" in row && diff(data.proposals[row.proposal].diff, row.page)),
      labelled("Rule", make("span", "quiet", sentence(data.rules[row.rule]))),
    ]),
  proposals: (row) =>
    expandable(heading(row, row.id, row.applied && "applied"), false, () => [
      proof(row),
      labelled("Change", row.diff ? diff(row.diff, row.place) : make("span", "quiet", "No text changes.")),
    ]),
  pages: (row) => {
    const age = "age" in row ? `${row.age}d old by ${row.source}` : "age unknown";
    const limit = "threshold" in row ? `stale after ${row.threshold}d` : "does not age";
    const head = heading(row, `${row.type} · ${age} · ${limit}`, row.statements);
    if (!row.findings) return make("div", "line", ...head);
    head.splice(-1, 0, make("u", "", `${row.findings} finding${row.findings > 1 ? "s" : ""}`));
    const link = make("a", "line", ...head);
    link.href = "#findings";
    link.addEventListener("click", (event) => go(event, "findings", { page: row.place }));
    return link;
  },
};

function wire(id) {
  const section = document.getElementById(id);
  const one = (selector) => section.querySelector(selector);
  const [search, notes, list, more, only] = ["[type=search]", "[type=checkbox]", ".rows", ".foot button", ".only"].map(one);
  const selects = [...section.querySelectorAll("select")];
  const rows = data[id];
  let texts, matching, page;

  for (const select of selects) {
    const counts = new Map();
    for (const row of rows) counts.set(row[select.name], (counts.get(row[select.name]) || 0) + 1);
    counts.delete(undefined);
    const options = select.name === "kind" ? [...counts] : [...counts].sort((one, other) => other[1] - one[1]);
    for (const [value, count] of options.slice(0, OPTIONS)) select.append(new Option(`${value} (${count})`, value));
    select.hidden = !counts.size;
  }

  function show(count) {
    const from = list.children.length;
    const next = matching.slice(from, from + count);
    list.append(...next.map((row, at) => make("li", "", views[id](row, from + at === 0 || Boolean(page)))));
    more.hidden = list.children.length === matching.length;
    const nothing = rows.length ? "Nothing matches." : `No ${id}.`;
    one("[role=status]").textContent = matching.length ? `${list.children.length} of ${matching.length}` : nothing;
  }

  function filter(count = FIRST) {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    if (words.length) texts ??= rows.map((row) => Object.values(row).join(" ").toLowerCase());
    const chosen = selects.filter((select) => select.value);
    // A filter's count includes notes, so choosing one shows them.
    const hideNotes = notes && !notes.checked && !chosen.length && !page;
    matching = rows.filter(
      (row, at) =>
        !(hideNotes && row.kind === "note") &&
        (!page || row.page === page) &&
        chosen.every((select) => row[select.name] === select.value) &&
        words.every((word) => texts[at].includes(word)),
    );
    list.replaceChildren();
    show(Math.max(count, FIRST));
    if (only) Object.assign(only, { hidden: !page, textContent: `Only ${page} ✕` });
  }

  one(".filters").hidden = !rows.length;
  one(".filters").addEventListener("input", () => {
    filter();
    keep();
  });
  only?.addEventListener("click", () => {
    page = "";
    filter();
    keep();
    search.focus();
  });
  more.addEventListener("click", () => {
    const from = list.children.length;
    show(MORE);
    keep();
    // The keyboard goes on from the first new row.
    const target = list.children[from].querySelector("summary, a") || list.children[from];
    if (target.tagName === "LI") target.tabIndex = -1;
    target.focus();
  });

  function read() {
    const chosen = Object.fromEntries(selects.map((select) => [select.name, select.value]));
    return { search: search.value, notes: Boolean(notes?.checked), page, chosen, shown: list.children.length };
  }

  function write(state = {}) {
    if (JSON.stringify(state) === JSON.stringify(read())) return;
    search.value = state.search || "";
    if (notes) notes.checked = Boolean(state.notes);
    page = state.page || "";
    for (const select of selects) select.value = state.chosen?.[select.name] || "";
    filter(state.shown);
  }

  return { read, write };
}

// Each step of the history holds every list's filters, so that Back and Reload bring both back together.
const lists = Object.fromEntries(["findings", "proposals", "pages"].map((id) => [id, wire(id)]));
const state = () => Object.fromEntries(Object.entries(lists).map(([id, list]) => [id, list.read()]));
const keep = () => history.replaceState(state(), "");

function restore() {
  for (const [id, list] of Object.entries(lists)) list.write(history.state?.[id]);
  keep();
}

function go(event, id, filters) {
  event.preventDefault();
  history.pushState({ ...state(), [id]: filters }, "", `#${id}`);
  restore();
  document.getElementById(id).scrollIntoView();
  document.querySelector(`#${id} .rows :is(summary, a)`)?.focus({ preventScroll: true });
}

// A plain link to a section makes a step with no state, which takes the filters as they are.
addEventListener("popstate", () => (history.state ? restore() : keep()));
restore();
for (const card of document.querySelectorAll(".card[href]")) {
  card.addEventListener("click", (event) => go(event, "pages", { chosen: { kind: card.dataset.kind } }));
}
