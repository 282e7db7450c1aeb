// Nothing here parses HTML, so users' text stays text.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** Keeps one child of `parent` for each item. A child that stays is not moved, so it keeps focus. */
export class KeyedList {
  #nodes = new Map();

  constructor(parent, create) {
    this.parent = parent;
    this.create = create;
  }

  get(key) {
    return this.#nodes.get(key);
  }

  show(items, keyOf, update = () => {}) {
    const keys = new Set(items.map(keyOf));
    for (const [key, node] of this.#nodes) {
      if (keys.has(key)) continue;
      this.#nodes.delete(key);
      node.remove();
    }
    let next = this.parent.firstChild;
    for (const item of items) {
      const key = keyOf(item);
      if (!this.#nodes.has(key)) this.#nodes.set(key, this.create(item));
      const node = this.#nodes.get(key);
      if (node === next) next = next.nextSibling;
      else this.parent.insertBefore(node, next);
      update(node, item);
    }
  }

  clear() {
    this.#nodes.clear();
    this.parent.replaceChildren();
  }
}

export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

export function clock(seconds) {
  const [hours, minutes, rest] = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  const pad = (number) => String(number).padStart(2, "0");
  return hours ? `${hours}:${pad(minutes)}:${pad(rest)}` : `${minutes}:${pad(rest)}`;
}
