// The text with its headings, and the outline beside it.

import { KeyedList, byId, clock, element, setText } from "./dom.js";
import { addButton, drawBody } from "./pieces.js";

let source = null;
let marked = { at: null, marks: [] };

const sections = new KeyedList(byId("article"), (section) => {
  const heading = section.authors
    ? element("h2", { className: "authors", tabIndex: -1, dir: "auto" }, section.heading)
    : element("h2", {}, element("button", { className: "heading", dir: "auto" }));
  const flag = element("span", { className: "flag" }, "unsure");
  const node = element("section", {}, element("header", {}, heading, flag), element("div"));
  node.dataset.at = section.at;
  return node;
});

const entries = new KeyedList(byId("outline"), (section) => {
  const link = element("a", { href: `#${section.at}` }, element("span", { dir: "auto" }));
  link.dataset.at = section.at;
  if (section.time !== null) link.append(element("time", {}, clock(section.time)));
  return element("li", {}, link);
});

const keyOf = (section) => section.at;

function stateOf(section) {
  if (section.authors) return "authors";
  if (section.heading === null) return "pending";
  if (section.heading === "") return "blank";
  return section.unsure ? "new unsure" : "new";
}

function wordsOf(section, blank) {
  return section.heading === null ? "Naming…" : section.heading || blank;
}

export function showDraft(draft, all) {
  if (source !== draft.source) {
    source = draft.source;
    sections.clear();
    entries.clear();
    const notices = source.notices.map((notice) => element("li", {}, notice));
    byId("notices").replaceChildren(...notices);
  }
  const top = all.reduce((least, section) => Math.min(least, section.level), Infinity);
  sections.show(all, keyOf, (node, section) => {
    node.className = stateOf(section);
    node.dataset.depth = Math.min(section.level - top, 2);
    node.querySelector("h2").ariaLevel = section.level;
    if (!section.authors) setText(node.querySelector(".heading"), wordsOf(section, "+ Add heading"));
    showBody(node, section);
  });
  entries.show(all, keyOf, (node, section) => {
    node.className = stateOf(section);
    node.dataset.depth = Math.min(section.level - top, 3);
    const link = node.firstChild;
    setText(link.firstChild, wordsOf(section, "No heading"));
    link.ariaDescription = section.unsure ? "unsure" : null;
  });
  byId("legend-unsure").hidden = !all.some((section) => section.unsure);
  byId("legend-authors").hidden = !all.some((section) => section.authors);
  followReader();
}

function showBody(node, section) {
  const marks = marked.at === section.at ? marked.marks : [];
  const drawn = `${section.end} ${marks}`;
  if (node.dataset.drawn === drawn) return;
  node.dataset.drawn = drawn;
  node.lastChild.replaceChildren(drawBody(source.pieces, section, marks));
}

/** Choose the words to mark when the draft is next shown. */
export function markWords(at, marks) {
  marked = { at, marks };
}

export const headerAt = (at) => sections.get(at)?.firstChild;

export function focusHeading(at, options) {
  headerAt(at)?.querySelector(".heading, .authors").focus(options);
}

/** Inside a paragraph, a click on a sentence offers a heading before it. */
export function offerPlace(span) {
  byId("article").querySelector(".inline-gap")?.remove();
  if (!span || !getSelection().isCollapsed) return;
  const at = Number(span.dataset.place);
  span.before(addButton(at, source.pieces[at], "inline-gap"));
}

function followReader() {
  const nodes = byId("article").children;
  let [low, high] = [0, nodes.length - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (nodes[middle].getBoundingClientRect().top < innerHeight / 4) low = middle;
    else high = middle - 1;
  }
  const link = byId("outline").children[low]?.firstChild;
  if (!link || link.ariaCurrent) return;
  byId("outline").querySelector("[aria-current]")?.removeAttribute("aria-current");
  link.ariaCurrent = "location";
  // Not scrollIntoView, which on a phone would scroll the page back up to the outline.
  const nav = link.closest("nav");
  const [entry, frame] = [link.getBoundingClientRect(), nav.getBoundingClientRect()];
  nav.scrollTop += Math.min(entry.top - frame.top, 0) + Math.max(entry.bottom - frame.bottom, 0);
}

addEventListener("scroll", followReader, { passive: true });

byId("outline").onclick = (event) => {
  const link = event.target.closest("a");
  if (!link) return;
  event.preventDefault();
  const at = Number(link.dataset.at);
  headerAt(at).scrollIntoView();
  focusHeading(at, { preventScroll: true });
};

const narrow = matchMedia("(max-width: 56rem)");
narrow.onchange = () => (byId("contents").open = !narrow.matches);
narrow.onchange();
