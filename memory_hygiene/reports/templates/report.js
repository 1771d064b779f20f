"use strict";
// Text from memory enters the document as text nodes only.
const data = JSON.parse(document.getElementById("data").textContent);
const FIRST = 15;
const MORE = 100;
const NEAR = 90;
const OPTIONS = 50;

function make(tag, classes, ...children) {
  const element = document.createElement(tag);
  if (classes) element.className = classes;
  element.append(...children.filter(Boolean));
  return element;
}

function sentence(text = "") {
  const parts = text.split(/`([^`\n]+)`/).map((part, at) => (at % 2 ? make("code", "", part) : part));
  return make("span", "text", ...parts);
}

// Memory lines run to whole paragraphs, so the words that change are marked and far-off text is cut.
function marked(line, other) {
  const [own, theirs] = [line, other].map((text) => text.slice(1).match(/[\p{L}\p{N}_]+|[^]/gu) || []);
  let [start, end] = [0, 0];
  const most = Math.min(own.length, theirs.length);
  while (start < most && own[start] === theirs[start]) start++;
  while (end < most - start && own.at(-1 - end) === theirs.at(-1 - end)) end++;
  const [before, change, after] = [[0, start], [start, own.length - end], [own.length - end]].map((range) =>
    own.slice(...range).join(""),
  );
  const lead = before.length > NEAR ? "…" + before.slice(-NEAR) : before;
  return [line[0] + lead, change && make("mark", "", change), cut(after)];
}

const cut = (text) => (text.length > NEAR ? text.slice(0, NEAR) + "…" : text);

function diff(text) {
  const shown = make("pre", "diff");
  const add = (kind, ...parts) => shown.append(make("span", kind, ...parts, "\n"));
  const pattern = /^(--- a\/.*\n\+\+\+ .*\n|@@ .*\n)|^(?=[-+])((?:-(?!-- a\/.*\n\+\+\+ ).*\n)*)((?:\+.*\n)*)|^(.*)\n/gm;
  for (const [, header, removed, added, context] of text.matchAll(pattern)) {
    const [olds, news] = [removed, added].map((block = "") => block.split("\n").slice(0, -1));
    const paired = olds.length === news.length;
    if (header) for (const line of header.trimEnd().split("\n")) add("quiet", line);
    if (context?.trim()) add("", cut(context));
    olds.forEach((line, at) => add("removed", ...(paired ? marked(line, news[at]) : [line])));
    news.forEach((line, at) => add("added", ...(paired ? marked(line, olds[at]) : [line])));
  }
  return shown;
}

function labelled(label, content) {
  return content && make("div", "part", make("b", "", label), content);
}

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

const proof = (row) => labelled("Proof", row.proof && make("pre", "", row.proof));

const views = {
  findings: (row, first) =>
    expandable(heading(row, row.rule, row.new && "new since the last run"), first, () => [
      proof(row),
      labelled("Fix", row.fix && sentence(row.fix)),
      labelled("Proposed", "proposal" in row && diff(data.proposals[row.proposal].diff)),
      labelled("Rule", make("span", "quiet", sentence(data.rules[row.rule]))),
    ]),
  proposals: (row) =>
    expandable(heading(row, row.id, row.applied && "applied"), false, () => [
      proof(row),
      labelled("Change", row.diff ? diff(row.diff) : make("span", "quiet", "No text changes.")),
    ]),
  pages: (row) => {
    const age = "age" in row ? `${row.age}d old by ${row.source}` : "age unknown";
    const limit = "threshold" in row ? `stale after ${row.threshold}d` : "does not age";
    return make("div", "line", ...heading(row, `${row.type} · ${age} · ${limit}`, row.statements));
  },
};

function wire(id) {
  const section = document.getElementById(id);
  const one = (selector) => section.querySelector(selector);
  const [search, notes, list, more] = ["[type=search]", "[type=checkbox]", ".rows", "button"].map(one);
  const selects = [...section.querySelectorAll("select")];
  const rows = data[id];
  let texts, matching;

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
    list.append(...next.map((row, at) => make("li", "", views[id](row, from + at === 0))));
    more.hidden = list.children.length === matching.length;
    const nothing = rows.length ? "Nothing matches." : `No ${id}.`;
    one("[role=status]").textContent = matching.length ? `${list.children.length} of ${matching.length}` : nothing;
  }

  function filter() {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    if (words.length) texts ??= rows.map((row) => Object.values(row).join(" ").toLowerCase());
    const chosen = selects.filter((select) => select.value);
    // A filter's count includes notes, so choosing one shows them.
    const hideNotes = notes && !notes.checked && !chosen.length;
    matching = rows.filter(
      (row, at) =>
        !(hideNotes && row.kind === "note") &&
        chosen.every((select) => row[select.name] === select.value) &&
        words.every((word) => texts[at].includes(word)),
    );
    list.replaceChildren();
    show(FIRST);
  }

  one(".filters").hidden = !rows.length;
  one(".filters").addEventListener("input", filter);
  more.addEventListener("click", () => {
    const from = list.children.length;
    show(MORE);
    // The keyboard goes on from the first new row.
    const target = list.children[from].querySelector("summary") || list.children[from];
    if (target.tagName === "LI") target.tabIndex = -1;
    target.focus();
  });
  filter();
  return (kind) => {
    search.value = "";
    for (const select of selects) select.value = select.name === "kind" ? kind : "";
    filter();
  };
}

wire("findings");
wire("proposals");
const showPages = wire("pages");
for (const card of document.querySelectorAll(".card[href]")) card.addEventListener("click", () => showPages(card.dataset.kind));
