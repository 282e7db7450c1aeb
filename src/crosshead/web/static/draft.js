// A document under edit. A Draft never changes: each edit gives a new one, so undo is a stack.
//
// The server divides the text into pieces, and a section starts at a piece's index. The user's
// boundaries and headings lie over whichever of the server's plans the slider has chosen.

const UNSURE_BELOW = 0.25;

export class Draft {
  /** `source` is the server's reply to editor/open, with the `file` and a cache of `names`. */
  constructor(source, plan = source.plan, boundaries = new Map(), headings = new Map()) {
    this.source = source;
    this.plan = plan;
    this.boundaries = boundaries; // piece -> true where the user put one, false where removed
    this.headings = headings; // piece -> the user's wording
  }

  static open(file, reply) {
    const indexOf = new Map(reply.pieces.map((piece, at) => [piece.start, at]));
    const plans = reply.plans.map((cuts) => cuts.map((start) => indexOf.get(start)));
    const draft = new Draft({ ...reply, file, plans, indexOf, names: new Map() });
    draft.learn(reply.sections);
    return draft;
  }

  get isEdited() {
    return this.boundaries.size + this.headings.size > 0;
  }

  /** The pieces at which a new section starts. */
  get cuts() {
    const cuts = new Set(this.source.plans[this.plan]);
    for (const [at, wanted] of this.boundaries) wanted ? cuts.add(at) : cuts.delete(at);
    return [...cuts].sort((a, b) => a - b);
  }

  /** Every section in order. `heading` is null while the server has yet to name it. */
  get sections() {
    const { pieces, names } = this.source;
    const cuts = new Set(this.cuts);
    const starts = [...pieces.keys()].filter(
      (at) => at === 0 || cuts.has(at) || pieces[at].kind === "heading",
    );
    let siblings = new Set();
    let levelAbove = 1;
    return starts.map((at, position) => {
      const end = starts[position + 1] ?? pieces.length;
      const { start, kind, text, level, time } = pieces[at];
      if (kind === "heading") {
        siblings = new Set();
        levelAbove = level;
        return { at, end, level, time, heading: text, authors: true };
      }
      const name = names.get(`${at}:${end}`);
      const suggestions = name?.heading ? [name.heading, ...name.alternatives] : [];
      // Names that were given at different times can collide; the later one gives way.
      const suggested = suggestions.find((text) => !siblings.has(text)) ?? name?.heading ?? null;
      const edited = this.headings.has(at);
      const heading = edited ? this.headings.get(at) : suggested;
      if (!this.source.rows) siblings.add(heading);
      return {
        at, end, start, time, heading, suggestions,
        level: name?.level ?? levelAbove + 1,
        unnamed: !name,
        unsure: !edited && Boolean(heading) && name.confidence < UNSURE_BELOW,
      };
    });
  }

  /** Remember the server's names for spans of pieces; every draft of this source shares them. */
  learn(named) {
    const { names, indexOf, pieces } = this.source;
    for (const name of named) {
      names.set(`${indexOf.get(name.start)}:${indexOf.get(name.end) ?? pieces.length}`, name);
    }
  }

  /** The file and its new sections, as the server takes them. It names those in `toName`. */
  request(toName = new Set()) {
    const ours = this.sections.filter((section) => !section.authors);
    const sections = ours.map(({ start, heading }) => ({
      start,
      heading: toName.has(start) ? null : (heading ?? ""),
    }));
    return { file: this.source.file, sections };
  }

  withPlan(plan) {
    return new Draft(this.source, plan, this.boundaries, this.headings);
  }

  /** A heading that the user chose holds its boundary in place, whatever the slider says. */
  withHeading(at, heading) {
    return this.#edited((boundaries, headings) => {
      if (at > 0) boundaries.set(at, true);
      headings.set(at, heading);
    });
  }

  withBoundary(at) {
    return this.#edited((boundaries) => boundaries.set(at, true));
  }

  /** The first section and a table's rows have no boundary to remove: they lose their heading. */
  without(at) {
    if (at === 0 || this.source.rows) return this.withHeading(at, "");
    return this.#edited((boundaries, headings) => {
      boundaries.set(at, false);
      headings.delete(at);
    });
  }

  withMove(from, to) {
    return this.#edited((boundaries, headings) => {
      boundaries.set(from, false).set(to, true);
      if (headings.has(from)) headings.set(to, headings.get(from));
      headings.delete(from);
    });
  }

  /** The next place, one `step` at a time, that the boundary at `at` can move to. */
  placeBeside(at, step) {
    const { pieces } = this.source;
    const cuts = new Set(this.cuts);
    for (let to = at + step; at > 0 && to > 0 && to < pieces.length; to += step) {
      if (cuts.has(to) || pieces[to].kind === "heading") break;
      if (pieces[to].cut) return to;
    }
    return null;
  }

  /** The place nearest the middle of a section at which it can be split. */
  placeWithin({ at, end }) {
    const middle = (at + end) / 2;
    let best = null;
    for (let place = at + 1; place < end; place++) {
      const nearer = best === null || Math.abs(place - middle) < Math.abs(best - middle);
      if (this.source.pieces[place].cut && nearer) best = place;
    }
    return best;
  }

  #edited(change) {
    const [boundaries, headings] = [new Map(this.boundaries), new Map(this.headings)];
    change(boundaries, headings);
    return new Draft(this.source, this.plan, boundaries, headings);
  }
}

export class History {
  #past = [];
  #future = [];
  current = null;

  get canUndo() {
    return this.#past.length > 0;
  }

  get canRedo() {
    return this.#future.length > 0;
  }

  push(draft) {
    if (this.current) this.#past.push(this.current);
    this.#future = [];
    this.current = draft;
  }

  undo() {
    if (!this.canUndo) return;
    this.#future.push(this.current);
    this.current = this.#past.pop();
  }

  redo() {
    if (!this.canRedo) return;
    this.#past.push(this.current);
    this.current = this.#future.pop();
  }
}
