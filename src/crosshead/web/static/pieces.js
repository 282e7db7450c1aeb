// A section's text: its paragraphs, the places where a heading can be added, and marked words.

import { clock, element } from "./dom.js";

const SPEECH_PARAGRAPH = 400; // characters of captions to a paragraph; twice that in mid-sentence
const TAGS = { code: "pre", table: "pre", quote: "blockquote" };

const glue = (piece) => (piece.joined ? " " : "\n\n");

export function textOf(pieces, { at, end }) {
  return pieces.slice(at, end).map((piece, i) => (i ? glue(piece) : "") + piece.text).join("");
}

/** Where the longer words of a lower-case `heading` stand in `text`, in code points. */
export function spansOfWords(heading, text) {
  const wanted = new Set(heading.match(/[\p{L}\p{N}]{4,}/gu));
  const spans = [];
  let offset = 0;
  for (const part of text.split(/([\p{L}\p{N}]+)/u)) {
    const end = offset + [...part].length;
    if (wanted.has(part.toLowerCase())) spans.push([offset, end]);
    offset = end;
  }
  return spans;
}

export function addButton(at, piece, className) {
  const button = element("button", { className }, element("span", {}, "+ Add heading"));
  button.dataset.add = at;
  button.ariaLabel = `Add heading before “${piece.text.slice(0, 40)}”`;
  return button;
}

/** `marks` are ordered spans of `textOf` the section, in code points. */
export function drawBody(pieces, section, marks = []) {
  const body = document.createDocumentFragment();
  let paragraph = null;
  let length = 0;
  let offset = 0;
  for (let at = section.at + Number(Boolean(section.authors)); at < section.end; at++) {
    const piece = pieces[at];
    const limit = SPEECH_PARAGRAPH * (/[.?!]$/.test(pieces[at - 1]?.text.slice(-1)) ? 1 : 2);
    const longSpeech = piece.kind === "cue" && length > limit && piece.cut;
    if (paragraph) offset += glue(piece).length;
    if (paragraph && piece.joined && !longSpeech) {
      paragraph.append(" ");
    } else {
      if (at > section.at && piece.cut) body.append(addButton(at, piece, "gap"));
      paragraph = element(TAGS[piece.kind] ?? "p", { className: piece.kind, dir: "auto" });
      if (piece.time !== null) paragraph.append(element("time", {}, clock(piece.time)));
      body.append(paragraph);
      length = 0;
    }
    const span = element("span");
    if (length && piece.cut) span.dataset.place = at;
    if (marks.length) offset += appendMarked(span, piece.text, marks, offset);
    else span.append(piece.text);
    paragraph.append(span);
    length += piece.text.length;
  }
  return body;
}

/** Appends `text`, which starts at `offset`, and returns its length in code points. */
function appendMarked(parent, text, marks, offset) {
  const characters = [...text];
  let done = 0;
  const take = (until) => characters.slice(done, (done = until)).join("");
  for (const [start, end] of marks) {
    const [from, to] = [Math.max(start - offset, done), Math.min(end - offset, characters.length)];
    if (from < to) parent.append(take(from), element("mark", {}, take(to)));
  }
  parent.append(take(characters.length));
  return characters.length;
}
