"use strict";
// What the report and the review page both draw. Text from memory enters the document as text nodes only.

function make(tag, classes, ...children) {
  const element = document.createElement(tag);
  if (classes) element.className = classes;
  for (const child of children) if (child) element.append(child);
  return element;
}

function sentence(text = "") {
  const parts = text.split(/`([^`\n]+)`/).map((part, at) => (at % 2 ? make("code", "", part) : part));
  return make("span", "text", ...parts);
}

function labelled(label, content) {
  return content && make("div", "part", make("b", "", label), content);
}

// Each line is a list of [sign, words]. A file is named only where it is not the page itself.
function diff(lines, page) {
  const shown = make("pre", "diff");
  const files = lines.filter(([[sign]]) => sign === "file").map(([[, name]]) => name);
  const isOwn = files.length === 1 && `/${page}`.endsWith(`/${files[0]}`);
  for (const pieces of lines) {
    const [[sign, words]] = pieces;
    if (sign === "file" || sign === "gap") {
      if (sign === "gap" || !isOwn) shown.append(make("span", "quiet", sign === "gap" ? "⋮" : make("b", "", words)));
    } else if (pieces.length > 1) {
      shown.append(make("span", "", ...pieces.map(piece)));
    } else if (sign !== " " || words.trim()) {
      shown.append(line(sign, words));
    }
  }
  return shown;
}

const piece = ([sign, words]) => (sign === " " ? words : make(sign === "-" ? "del" : "ins", "", words));
const line = (sign, words) => make("span", { "-": "removed", "+": "added" }[sign] || "quiet", words || " ");

// The first line names the file.
function hunk(text) {
  const [title, ...lines] = text.split("\n");
  const drawn = lines.map((each) => line(each[0], each.slice(1)));
  return make("pre", "diff hunk", make("span", "quiet", make("b", "", title)), ...drawn);
}

// One click selects the command that checks it.
function proof(row) {
  if (!row.proof) return null;
  const parts = row.proof.split(/(?<=\bcheck: )(git .*)/).map((part, at) => (at % 2 ? make("code", "command", part) : part));
  return labelled("Proof", make("div", "proof", ...parts));
}
