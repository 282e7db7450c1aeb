// The editing screen: the current draft, its history, the slider, and asking for names.

import { post } from "./api.js";
import { offerPlace, showDraft } from "./article.js";
import { byId, setText } from "./dom.js";
import { History } from "./draft.js";
import { showError } from "./messages.js";
import { Panel } from "./panel.js";

const NAMES_AT_ONCE = 48; // so that a long text fills in as it goes

export class Editor {
  #history = new History();
  #naming = null;
  #sliding = false;
  panel = new Panel(this);

  constructor() {
    byId("undo").onclick = () => this.travel("undo");
    byId("redo").onclick = () => this.travel("redo");
    byId("detail").oninput = (event) => this.#slide(event.target.valueAsNumber);
    byId("detail").onchange = () => (this.#sliding = false);
    byId("article").onclick = ({ target }) => {
      if (!target.isConnected || target.closest(".panel")) return;
      const add = target.closest("[data-add]");
      offerPlace(target.closest("[data-place]"));
      if (add) this.panel.add(Number(add.dataset.add));
      else if (target.closest(".heading")) this.panel.open(Number(target.closest("section").dataset.at));
      else if (!target.closest("[data-place]") && getSelection().isCollapsed) this.panel.close();
    };
  }

  get draft() {
    return this.#history.current;
  }

  apply(draft) {
    this.#sliding = false;
    this.#history.push(draft);
    this.#changed();
  }

  /** `way` is "undo" or "redo". */
  travel(way) {
    this.panel.close({ refocus: Boolean(document.activeElement.closest(".panel")) });
    this.#sliding = false;
    this.#history[way]();
    this.#changed();
  }

  /** One drag of the slider is one step to undo. */
  #slide(plan) {
    this.panel.close();
    if (this.#sliding) this.#history.undo();
    this.apply(this.draft.withPlan(plan));
    this.#sliding = true;
  }

  #changed() {
    this.show();
    this.named().catch((error) => showError(error, () => this.#changed()));
  }

  show() {
    const { draft } = this;
    const { sections, source } = draft;
    this.panel.prepare(draft, sections);
    showDraft(draft, sections);
    this.panel.place(draft, sections);
    const slider = byId("detail");
    slider.max = source.plans.length - 1;
    slider.value = draft.plan;
    slider.disabled = source.plans.length < 2;
    byId("slider").hidden = source.rows;
    slider.ariaValueText = `${sections.length} section${sections.length === 1 ? "" : "s"}`;
    setText(byId("count"), String(sections.length));
    setText(byId("file-name"), source.file.name);
    byId("undo").ariaDisabled = !this.#history.canUndo;
    byId("redo").ariaDisabled = !this.#history.canRedo;
    byId("copy-chapters").hidden = !source.timed;
    byId("download").title = source.download_name;
    byId("article").ariaBusy = sections.some((section) => section.unnamed);
  }

  /** Resolves when every section has a name. One request runs at a time, for the latest draft. */
  named() {
    // It starts a moment later, so that it sees all the edits of one click.
    this.#naming ??= Promise.resolve()
      .then(() => this.#nameTheRest())
      .finally(() => (this.#naming = null));
    return this.#naming;
  }

  async #nameTheRest() {
    for (;;) {
      const { draft } = this;
      const unnamed = draft.sections.filter((section) => section.unnamed).slice(0, NAMES_AT_ONCE);
      if (!unnamed.length) return;
      const starts = new Set(unnamed.map((section) => section.start));
      const reply = await post("editor/name", draft.request(starts));
      draft.learn(reply.sections.filter((section) => starts.has(section.start)));
      if (draft.sections.some((section) => section.unnamed && starts.has(section.start))) {
        throw new Error("The server divided the text differently. Open the file again.");
      }
      this.show();
    }
  }
}
