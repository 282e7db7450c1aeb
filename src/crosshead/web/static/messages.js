// What the page tells the user: errors stay until dismissed, news goes by itself.

import { byId } from "./dom.js";

const NEWS_MILLISECONDS = 4000;
let timer;

export function announce(text, { lasting = false } = {}) {
  clearTimeout(timer);
  byId("status").textContent = text;
  byId("status").classList.toggle("working", lasting);
  if (text && !lasting) timer = setTimeout(() => announce(""), NEWS_MILLISECONDS + 40 * text.length);
}

export function showError(error, retry = null) {
  announce("");
  byId("error").hidden = false;
  byId("error-text").textContent = error.message;
  byId("retry").hidden = !retry;
  byId("retry").onclick = () => {
    clearError();
    retry();
  };
}

export function clearError() {
  byId("error").hidden = true;
  byId("error-text").textContent = "";
}

byId("dismiss").onclick = clearError;
