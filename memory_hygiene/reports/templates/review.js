// Decisions stay in this tab until Apply. One cause is drawn at a time, and a screenful of that.
const ROWS = 50;
const TOKEN = "prefect-password"; // where Prefect's UI keeps it, so that one sign-in serves both
const YES = "approve";
const NO = "not a problem";
const HISTORY = "history";

const one = (selector) => document.querySelector(selector);
const list = one("#cause .rows");
const address = new URL(location);
const decided = new Map(JSON.parse(sessionStorage.getItem("decided") || "[]"));
let causes = [];
let at = { cause: 0, row: 0 };
let busy = false;
let editing;

const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const allRows = () => causes.flatMap((cause) => cause.rows);
const ownRows = () => causes[at.cause].rows;
const isOpen = (row) => !decided.has(row.id) && !row.unfit;
const toneOf = (decision) => (!decision ? "" : decision === YES ? "approved" : "dismissed");

function tally(labels) {
  const counts = new Map();
  for (const label of labels) counts.set(label, (counts.get(label) || 0) + 1);
  return [...counts];
}

function button(label, key, action, classes = "") {
  const made = make("button", classes, label, key && " ", key && make("kbd", "", key));
  made.type = "button";
  if (key) made.lastChild.ariaHidden = "true";
  made.addEventListener("click", action);
  return made;
}

// The server

async function ask(path, body) {
  const run = address.searchParams.get("run");
  const headers = { Authorization: `Basic ${localStorage.getItem(TOKEN)}`, "Content-Type": "application/json" };
  const options = { headers, ...(body && { method: "POST", body: JSON.stringify(body) }) };
  const response = await fetch(`/review/api/${path}${run ? `?run=${encodeURIComponent(run)}` : ""}`, options).catch(() => {
    throw new Error("The server does not answer. Is `memory-hygiene serve` still running?");
  });
  const answer = await response.json().catch(() => ({}));
  if (response.ok) return answer;
  if (response.status === 401) askForPassword();
  const message = typeof answer.detail === "string" ? answer.detail : `The server answered ${response.status}.`;
  throw Object.assign(new Error(message[0].toUpperCase() + message.slice(1)), { status: response.status });
}

function askForPassword() {
  one("#sign-in").hidden = false;
  one("#password").select();
}

// One request at a time, so that a double click or a held key does nothing twice.
async function attempt(work, alert = one("#problem")) {
  if (busy) return;
  busy = true;
  alert.hidden = true;
  document.body.ariaBusy = "true";
  try {
    await work();
  } catch (error) {
    alert.replaceChildren(sentence(error.message));
    alert.hidden = false;
    alert.scrollIntoView({ block: "nearest" });
  } finally {
    busy = false;
    document.body.ariaBusy = "false";
  }
}

function remember(name, value) {
  if (value) address.searchParams.set(name, value);
  else address.searchParams.delete(name);
  history.replaceState(null, "", address);
}

async function load(keep) {
  const queue = await ask("pending");
  one("#sign-in").hidden = true;
  causes = queue.causes;
  const rows = allRows();
  const pending = new Set(rows.filter((row) => !row.unfit).map((row) => row.id));
  for (const id of decided.keys()) if (!pending.has(id)) decided.delete(id);
  const title = `${plural(rows.length, "proposal")}, ${plural(causes.length, "cause")}`;
  one("h1").textContent = rows.length ? title : "Nothing is pending";
  const { projects } = queue;
  one("#projects").textContent = (projects.length > 3 ? [plural(projects.length, "project")] : projects).map((name) => ` · ${name}`).join("");
  const warnings = queue.warnings.map((text) => make("p", "panel warning", text));
  if (pending.size < rows.length) {
    const text = `${plural(rows.length - pending.size, "proposal")} cannot be applied any more. A new check replaces them. `;
    warnings.push(make("p", "panel warning", text, button("Check memory now", "", check)));
  }
  one("#warnings").replaceChildren(...warnings);
  one("#empty").hidden = rows.length > 0;
  one("#queue").hidden = one("#bar").hidden = !rows.length;
  drawCauses();
  if (!rows.length) return;
  const cause = Math.max(0, causes.findIndex((each) => each.rows.some((row) => row.id === keep)));
  open(cause, Math.max(0, causes[cause].rows.findIndex((row) => row.id === keep)), Boolean(keep));
}

// Drawing

// A commit's subject says more than its hash.
function titleOf(cause) {
  const [, hash, day, subject] = cause.title.match(/^Commit (\w+) \(([\d-]+), "([^]*)"\)$/) || [];
  return hash ? [subject, `commit ${hash}, ${day}`] : [cause.title, ""];
}

function drawCauses() {
  one("#causes").replaceChildren();
  one("#pager select").replaceChildren();
  causes.forEach((cause, index) => {
    const [title, more] = titleOf(cause);
    cause.button = button(make("span", "", title, make("small", "", more)), "", () => open(index));
    cause.button.append(make("b"));
    one("#causes").append(cause.button);
    one("#pager select").append(new Option(`${index + 1} of ${causes.length}: ${title}`));
    paintCause(cause);
  });
}

function paintCause({ button, rows }) {
  const made = rows.map((row) => decided.get(row.id)).filter(Boolean);
  const isDone = made.length && !rows.some(isOpen);
  button.lastChild.textContent = isDone ? `✓ ${made.length}` : made.length ? `${made.length}/${rows.length}` : rows.length;
  button.className = !isDone ? "" : made.includes(YES) ? "approved" : "dismissed";
}

function open(cause, row = 0, scroll = true) {
  if (!causes[cause]) return;
  causes[at.cause]?.button.removeAttribute("aria-current");
  at = { cause, row };
  const { rows, button: own } = causes[cause];
  const [title, more] = titleOf(causes[cause]);
  own.ariaCurrent = "true";
  one("#pager select").selectedIndex = cause;
  one("#earlier").disabled = !cause;
  one("#later").disabled = cause === causes.length - 1;
  one("#cause-title").textContent = title;
  const kinds = tally(rows.map((each) => each.what)).map(([what, count]) => `${count} × ${what}`);
  const pages = plural(new Set(rows.map((each) => each.page)).size, "page");
  one("#cause-holds").textContent = [more, pages, kinds.join(", ")].filter(Boolean).join(" · ");
  list.replaceChildren();
  drawMore();
  paint();
  if (scroll) own.scrollIntoView({ block: "nearest" });
  choose(row, scroll && row > 0);
  if (scroll && !row) scrollBy(0, Math.min(0, one("#queue").getBoundingClientRect().top));
}

function drawMore() {
  const [rows, from] = [ownRows(), list.children.length];
  rows.slice(from, from + ROWS).forEach((row, index) => list.append(drawRow(row, from + index)));
  const left = rows.length - list.children.length;
  one("#more").hidden = !left;
  one("#more").textContent = `Show more (${left} left)`;
}

function drawRow(row, index) {
  const choice = (label, key, decision) => {
    const toggle = () => decide([row], decided.get(row.id) === decision ? undefined : decision);
    const made = button(label, key, toggle, toneOf(decision));
    made.dataset.decision = decision;
    return made;
  };
  const yes = { confirm: "Still true", investigate: "Mark as seen" }[row.kind] || "Approve";
  const actions = [
    !row.unfit && choice(yes, "y", YES),
    !row.unfit && choice(row.finding ? "Not a problem" : "Dismiss", "d", NO),
    !row.unfit && row.history && choice("It is history", "i", HISTORY),
    !row.unfit && button("Edit", "e", () => edit(row)),
    !row.unfit && row.other && button(`${row.other} instead`, "o", () => otherWay(row)),
    button("Whole page", "p", () => showPage(row)),
  ];
  const place = make("b", "place", row.page + (row.line ? `:${row.line}` : ""));
  const body = [
    row.unfit && make("p", "problem", row.unfit),
    labelled("Change", row.diff && diff(row.diff, row.page)),
    labelled("Change", row.file && make("span", "", "None. Mend it in ", make("code", "command", row.file))),
    labelled("Code", row.hunk && hunk(row.hunk)),
    proof(row),
    make("p", "actions", ...actions),
    make("p", "problem own"),
  ];
  const head = make("div", "line", make("span", `tag ${row.kind}`, row.what), place, sentence(row.text));
  row.item = make("li", "", head, make("div", "body", ...body));
  row.item.tabIndex = -1;
  // On the click itself, since the keys that appear would move a button from under a pressed mouse.
  row.item.addEventListener("click", () => mark(index), { capture: true });
  row.item.addEventListener("keyup", (event) => event.key === "Tab" && mark(index));
  paintRow(row);
  return row.item;
}

function paintRow({ id, item }) {
  for (const tone of ["approved", "dismissed"]) item.classList.toggle(tone, tone === toneOf(decided.get(id)));
  for (const each of item.querySelectorAll("[data-decision]")) each.ariaPressed = each.dataset.decision === decided.get(id);
}

function paint() {
  const rows = ownRows();
  const left = rows.filter(isOpen);
  const these = left.length === rows.length ? `all ${left.length}` : `the other ${left.length}`;
  const whole = (label, key, decision, classes) => button(label, key, () => decideCause(decision), classes);
  const what = rows.length > 1 ? these : "it";
  const label = { confirm: `Confirm ${what}`, investigate: `Mark ${what} as seen` }[rows[0].kind] || `Approve ${what}`;
  const actions = [
    left.length && whole(rows.length > 1 ? label : `${label} and go on`, "a", YES, "main"),
    left.length > 1 && whole(left.some((row) => row.finding) ? "None is a problem" : "Dismiss all", "D", NO),
    left.length > 1 && left.every((row) => row.history) && whole("All are history", "I", HISTORY),
    rows.some((row) => decided.has(row.id)) && button("Take back", "U", () => decide(rows)),
  ];
  one("#cause-actions").replaceChildren(...actions.filter(Boolean));
  const yes = [...decided.values()].filter((decision) => decision === YES).length;
  const no = decided.size - yes;
  const counts = `${yes} approved · ${no} dismissed · ${allRows().filter(isOpen).length} to decide`;
  one("#tally").textContent = decided.size ? counts : "Nothing changes until you press Apply.";
  one("#apply").replaceChildren(yes ? `Apply ${yes}` : no ? `Dismiss ${no}` : "Apply", " ", make("kbd", "", "Ctrl+Enter"));
  one("#apply").disabled = !decided.size;
  sessionStorage.setItem("decided", JSON.stringify([...decided]));
}

function mark(row) {
  list.querySelector(".current")?.classList.remove("current");
  at.row = row;
  list.children[row].classList.add("current");
}

function choose(row, scroll = true) {
  while (list.children.length <= row) drawMore();
  mark(row);
  // Arrow keys on a list of causes must not lose the list.
  if (document.activeElement !== one("#pager select")) list.children[row].focus({ preventScroll: true });
  if (scroll) list.children[row].scrollIntoView({ block: "nearest" });
}

// Deciding

function decide(rows, decision) {
  for (const row of rows.filter((each) => !each.unfit)) {
    if (decision) decided.set(row.id, decision);
    else decided.delete(row.id);
    if (row.item) paintRow(row);
  }
  paintCause(causes[at.cause]);
  paint();
}

function decideCause(decision) {
  decide(ownRows().filter(isOpen), decision);
  onwards();
}

function onwards() {
  const row = ownRows().findIndex((each, index) => index > at.row && isOpen(each));
  if (row >= 0) return choose(row);
  for (let step = 1; step <= causes.length; step++) {
    const cause = (at.cause + step) % causes.length;
    const first = causes[cause].rows.findIndex(isOpen);
    if (first >= 0) return open(cause, first);
  }
  one("#apply").focus();
}

function move(step) {
  const before = causes[at.cause - 1];
  if (ownRows()[at.row + step]) choose(at.row + step);
  else if (step > 0) open(at.cause + 1);
  else if (before) open(at.cause - 1, before.rows.length - 1);
}

const forRow = (row, work) => attempt(work, row.item.querySelector(".own"));

const otherWay = (row) => forRow(row, async () => load((await ask(`proposals/${row.id}/other-way`, {})).id));

const showPage = (row) =>
  forRow(row, async () => {
    const shown = row.item.querySelector(".whole");
    if (shown) return shown.parentNode.remove();
    const page = make("pre", "diff whole", (await ask(`proposals/${row.id}/page`)).text);
    row.item.querySelector(".actions").after(labelled("Page", page));
    page.scrollIntoView({ block: "nearest" });
  });

const edit = (row) =>
  forRow(row, async () => {
    const { text, digest } = await ask(`proposals/${row.id}/edit`);
    const area = one("#editor textarea");
    editing = { id: row.id, digest, text };
    one("#editor-title").textContent = `Edit ${row.page}`;
    one("#editor .problem").hidden = true;
    one("#editor").showModal();
    // The text above the line, alone in the box, tells how far to scroll.
    const above = text.split("\n").slice(0, (row.line || 1) - 1).map((each) => `${each}\n`).join("");
    area.value = above;
    area.classList.add("flat");
    const height = area.scrollHeight;
    area.classList.remove("flat");
    area.value = text;
    area.setSelectionRange(above.length, above.length);
    area.scrollTop = height - area.clientHeight / 3;
  });

const save = () =>
  attempt(async () => {
    const { id } = await ask(`proposals/${editing.id}/edit`, { text: one("#editor textarea").value, digest: editing.digest });
    one("#editor").close();
    await load(id);
  }, one("#editor .problem"));

// Runs

function tell(tone, title, ...parts) {
  const result = one("#result");
  result.className = `panel ${tone}`;
  result.replaceChildren(make("h2", "", title), ...parts.filter(Boolean));
  result.hidden = false;
  scrollTo(0, 0);
}

function linkTo(run) {
  const link = make("a", "", "See the run in Prefect");
  link.href = `/v2/runs/flow-run/${encodeURIComponent(run)}`;
  return link;
}

async function follow(run, doing) {
  const held = [one("#queue"), one("#bar"), one("#empty"), one("#warnings")];
  try {
    for (let round = 0; ; round++) {
      const status = await ask(`runs/${encodeURIComponent(run)}`);
      if (!status.busy) return status;
      if (!round) tell("", `${doing}…`, make("p", "quiet", "It goes on if you close this page. ", linkTo(run)));
      for (const each of held) each.inert = true;
      await new Promise((resolve) => setTimeout(resolve, 700));
    }
  } finally {
    for (const each of held) each.inert = false;
  }
}

function listed(title, lines) {
  const items = make("ul", "plain");
  for (const [page, words] of lines) items.append(make("li", "", make("b", "", page), ": ", sentence(words)));
  return lines.length > 0 && make("div", "", make("h3", "", `${title}, in ${plural(lines.length, "page")}`), items);
}

// `known` names what was no longer pending by the time that the flow ran.
function report(status, known = new Map(), dismissed = 0) {
  const { id, outcome, message } = status;
  if (!outcome?.items.length) {
    if (status.failed) tell("error", "The run failed", make("p", "", sentence(message)), make("p", "", linkTo(id)));
    else one("#result").hidden = true;
    return;
  }
  const refused = outcome.items.filter((item) => item.refused);
  const applied = outcome.items.filter((item) => !item.refused);
  const byPage = (items) => [...Map.groupBy(items, (item) => item.page || known.get(item.id) || item.id)].sort();
  const counted = (whats) => tally(whats).map(([what, count]) => (count > 1 ? `${count} × ${what}` : what)).join(", ");
  const counts = [`${applied.length} applied`, refused.length && `${refused.length} refused`, dismissed && `${dismissed} dismissed`];
  const offers = [
    outcome.change && !status.undone && button("Undo", "", () => undo(id)),
    refused.length && causes.length && button("Check again, for new proposals", "", check),
  ];
  tell(
    status.undone ? "" : status.failed ? "warning" : "approved",
    status.undone ? "This change was undone" : counts.filter(Boolean).join(", "),
    status.failed && !refused.length && make("p", "", sentence(message)),
    outcome.snapshot && make("p", "quiet", "A snapshot was taken first: ", make("code", "", outcome.snapshot)),
    make("p", "foot", ...offers, linkTo(id)),
    listed("Refused", byPage(refused).map(([page, own]) => [page, counted(own.map((item) => item.refused))])),
    listed(status.undone ? "Undone" : "Applied", byPage(applied).map(([page, own]) => [page, counted(own.map((item) => item.what))])),
  );
}

const apply = () =>
  decided.size &&
  attempt(async () => {
    const known = new Map(allRows().map((row) => [row.id, row.page]));
    const approve = [...decided.keys()].filter((id) => decided.get(id) === YES);
    const dismiss = Object.fromEntries([...decided].filter(([, decision]) => decision !== YES));
    const { run, dismissed } = await ask("settle", { approve, dismiss });
    remember("applied", run);
    const status = run && (await follow(run, `Applying ${plural(approve.length, "proposal")}`));
    await load();
    if (status) report(status, known, dismissed);
    else tell("approved", `${dismissed} dismissed`, make("p", "quiet", sentence("No page was changed. `memory-hygiene review --reopen` asks again.")));
  });

const undo = (run) =>
  attempt(async () => {
    const status = await follow((await ask(`runs/${run}/undo`, {})).run, "Undoing");
    await load();
    report(status.failed ? status : await ask(`runs/${run}`));
  });

const check = () =>
  attempt(async () => {
    const { run } = await ask("check", {});
    remember("applied");
    remember("run", run);
    const status = await follow(run, "Checking memory");
    await load();
    if (status.failed || status.waiting) report(status);
    else tell("approved", "Memory was checked", make("p", "", sentence(status.message)), make("p", "", linkTo(run)));
  });

const start = () =>
  attempt(async () => {
    const run = address.searchParams.get("applied") || address.searchParams.get("run");
    let status, lost;
    try {
      status = run && (await follow(run, "The run is under way"));
    } catch (error) {
      if (![404, 409, 422].includes(error.status)) throw error;
      lost = true;
      for (const name of ["run", "applied"]) remember(name);
    }
    await load();
    if (status) report(status);
    if (lost) tell("warning", "That run was not found", make("p", "", "This is what is pending now."));
  });

// Keys and buttons

const answer = (decision) => (row) => {
  decide([row], decision);
  onwards();
};
const KEYS = {
  j: () => move(1),
  k: () => move(-1),
  ArrowRight: () => open(at.cause + 1),
  ArrowLeft: () => open(at.cause - 1),
  y: answer(YES),
  d: answer(NO),
  i: (row) => row.history && answer(HISTORY)(row),
  u: (row) => decide([row]),
  a: () => decideCause(YES),
  D: () => decideCause(NO),
  I: () => ownRows().filter(isOpen).every((row) => row.history) && decideCause(HISTORY),
  U: () => decide(ownRows()),
  e: edit,
  o: otherWay,
  p: showPage,
  "?": () => one("#help").showModal(),
};

document.addEventListener("keydown", (event) => {
  const isCommand = event.ctrlKey || event.metaKey;
  if (busy || one("#help").open || (event.repeat && !/^[jk]$|^Arrow/.test(event.key))) return;
  if (isCommand && event.key === "Enter") return void (one("#editor").open ? save() : apply());
  if (isCommand || event.altKey || one("#editor").open || event.target.matches("input, select") || !causes.length) return;
  if (!Object.hasOwn(KEYS, event.key)) return;
  event.preventDefault();
  KEYS[event.key](ownRows()[at.row]);
});

const clicks = { apply, save, check, more: drawMore, keys: KEYS["?"], earlier: KEYS.ArrowLeft, later: KEYS.ArrowRight };
for (const [id, action] of Object.entries(clicks)) one(`#${id}`).addEventListener("click", () => action());
for (const each of document.querySelectorAll(".close")) each.addEventListener("click", () => each.closest("dialog").close());
// The next cause's button appears under the pointer, and must not take the second half of a double click.
one("#cause-actions").addEventListener("click", (event) => event.detail > 1 && event.stopPropagation(), { capture: true });
one("#editor").addEventListener("cancel", (event) => {
  if (one("#editor textarea").value !== editing.text && !confirm("Throw your edit away?")) event.preventDefault();
});
one("#pager select").addEventListener("change", (event) => open(event.target.selectedIndex));
one("#sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  localStorage.setItem(TOKEN, btoa(String.fromCharCode(...new TextEncoder().encode(one("#password").value.trim()))));
  start();
});

if (localStorage.getItem(TOKEN)) start();
else askForPassword();
