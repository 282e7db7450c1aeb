// The form that opens on a heading: its wording, its alternatives, its place, and its evidence.

import { post } from "./api.js";
import { focusHeading, headerAt, markWords } from "./article.js";
import { KeyedList, byId, element, setText } from "./dom.js";
import { announce } from "./messages.js";
import { spansOfWords, textOf } from "./pieces.js";

const SUGGESTIONS = 10; // asked for, to find the shown heading among them

export class Panel {
  at = null; // where the open section starts
  #form = byId("panel-template").content.firstElementChild.cloneNode(true);
  #input = this.#form.elements.heading;
  #typed = false;
  #evidence = { source: null, span: null, suggestions: null };
  #alternatives = new KeyedList(this.#form.querySelector(".alternatives"), (text) =>
    element("button", { type: "button", dir: "auto", onclick: () => this.#choose(text) }, text),
  );

  /** `editor` holds the current `draft`; it can `apply` a new one, and `show` it again. */
  constructor(editor) {
    this.editor = editor;
    const { up, down, split, discard } = this.#form.elements;
    up.onclick = () => this.#move(-1);
    down.onclick = () => this.#move(1);
    split.onclick = () => this.add(this.editor.draft.placeWithin(this.#section));
    discard.onclick = () => this.#remove();
    this.#input.oninput = () => (this.#typed = true);
    this.#form.onsubmit = (event) => {
      event.preventDefault();
      this.close({ refocus: true });
    };
    this.#form.onkeydown = (event) => {
      const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
      if (event.key === "Escape" && !event.isComposing) {
        this.#typed = false;
        this.close({ refocus: true });
      } else if (event.altKey && step) {
        event.preventDefault();
        this.#move(step);
      }
    };
  }

  get #section() {
    return this.editor.draft.sections.find((section) => section.at === this.at);
  }

  get hasTyping() {
    return this.#typed;
  }

  open(at) {
    this.commit();
    this.at = at;
    this.editor.show();
    this.#input.focus({ preventScroll: true });
    this.#input.select();
    this.#form.scrollIntoView({ block: "nearest" });
  }

  close({ refocus = false } = {}) {
    const at = this.at;
    if (at === null) return;
    this.commit();
    this.at = null;
    this.editor.show();
    if (refocus) focusHeading(at);
  }

  /** Make what was typed an edit. */
  commit() {
    if (!this.#typed) return;
    this.#typed = false;
    const heading = this.#input.value.trim().replace(/\s+/g, " ");
    if (heading !== this.#section.heading) this.#choose(heading);
  }

  add(at) {
    if (at === null) return;
    this.commit();
    this.editor.apply(this.editor.draft.withBoundary(at));
    this.open(at);
  }

  #choose(heading) {
    this.#typed = false;
    this.editor.apply(this.editor.draft.withHeading(this.at, heading));
  }

  #move(step) {
    this.commit();
    const [from, to] = [this.at, this.editor.draft.placeBeside(this.at, step)];
    if (to === null) return;
    const focused = document.activeElement;
    this.at = to;
    this.editor.apply(this.editor.draft.withMove(from, to));
    focused.focus({ preventScroll: true });
    this.#form.scrollIntoView({ block: "nearest" });
  }

  #remove() {
    const at = this.at;
    this.#typed = false;
    this.at = null;
    this.editor.apply(this.editor.draft.without(at));
    focusHeading(this.editor.draft.sections.findLast((section) => section.at <= at).at);
    announce("Heading removed.");
  }

  /** Before the article is drawn: choose the words to mark in it. */
  prepare(draft, sections) {
    const section = sections.find(({ at }) => at === this.at);
    if (!section) this.at = null;
    const found = section ? this.#evidenceFor(draft.source, section) : null;
    markWords(this.at, found?.marks ?? []);
    setText(this.#form.querySelector(".evidence"), found?.words ?? "");
  }

  /** After it is drawn: sit in the open section's header. */
  place(draft, sections) {
    const section = sections.find(({ at }) => at === this.at);
    if (!section) return this.#form.remove();
    if (this.#form.parentNode !== headerAt(this.at)) headerAt(this.at).append(this.#form);
    const heading = section.heading ?? "";
    if (!this.#typed && this.#input.value !== heading) {
      this.#input.value = heading;
      if (document.activeElement === this.#input) this.#input.select();
    }
    this.#input.placeholder = section.heading === null ? "Naming…" : "No heading";
    this.#alternatives.show([...new Set(section.suggestions)], String, (button, text) => {
      button.ariaPressed = text === heading;
    });
    const { up, down, split } = this.#form.elements;
    up.ariaDisabled = draft.placeBeside(this.at, -1) === null;
    down.ariaDisabled = draft.placeBeside(this.at, 1) === null;
    split.ariaDisabled = draft.placeWithin(section) === null;
  }

  #evidenceFor(source, section) {
    const span = `${section.at}:${section.end}`;
    if (this.#evidence.source !== source || this.#evidence.span !== span) {
      const evidence = (this.#evidence = { source, span, suggestions: null });
      post("api/title", { text: textOf(source.pieces, section), n: SUGGESTIONS }).then(
        (reply) => {
          evidence.suggestions = reply.suggestions;
          if (evidence === this.#evidence) this.editor.show();
        },
        (error) => (evidence.failure = error.message),
      );
    }
    if (!this.#evidence.suggestions || !section.heading) return { words: this.#evidence.failure };
    if (!section.suggestions.includes(section.heading)) return { words: "Your own wording." };
    const wanted = section.heading.toLowerCase();
    const title = this.#evidence.suggestions.find(({ text }) => text.toLowerCase() === wanted);
    // In an outline a section is named beside its neighbours, so alone it may be named otherwise.
    const marks = title?.evidence ?? spansOfWords(wanted, textOf(source.pieces, section));
    if (!marks.length) return { words: "Drawn from the section as a whole." };
    return { marks: marks.toSorted((a, b) => a[0] - b[0]), words: "Drawn from the words marked below." };
  }
}
