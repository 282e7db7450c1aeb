// Getting a text in, and the result out.

import { packFile, post, reach, unpackBytes } from "./api.js";
import { byId, element } from "./dom.js";
import { Draft } from "./draft.js";
import { Editor } from "./editor.js";
import { announce, clearError, showError } from "./messages.js";

const PASTED = "pasted text"; // no suffix, so that the server goes by the content

const editor = new Editor();
let view = "start";
let opening = 0;

function showView(name) {
  view = name;
  for (const node of document.querySelectorAll("[data-view]")) node.hidden = node.dataset.view !== name;
  byId("back").hidden = name !== "start" || !editor.draft;
  scrollTo(0, 0);
}

/** A handler that shows its failure in words, and changes nothing else. */
const guarded = (action) => async (...given) => {
  clearError();
  try {
    await action(...given);
  } catch (error) {
    showError(error);
  }
};

const open = guarded(async (chosen) => {
  const turn = ++opening;
  announce("Finding the sections…", { lasting: true });
  const file = await packFile(chosen);
  const reply = await post("editor/open", { file });
  if (turn !== opening) return;
  const hadEdits = editor.draft?.isEdited;
  editor.panel.close();
  showView("editor");
  editor.apply(Draft.open(file, reply));
  byId("article").focus({ preventScroll: true });
  announce(hadEdits ? "Undo brings back the last text, with your edits." : "");
});

async function exported(format) {
  editor.panel.commit();
  announce("Writing…", { lasting: true });
  await editor.named();
  const { source } = editor.draft;
  const reply = await post("editor/export", { ...editor.draft.request(), format });
  return { bytes: unpackBytes(reply.data), notices: reply.notices, name: source.download_name };
}

const copy = (format, done) =>
  guarded(async () => {
    const { bytes, notices } = await exported(format);
    const text = new TextDecoder().decode(bytes);
    try {
      await navigator.clipboard.writeText(text);
      announce([done, ...notices].join(" "));
    } catch {
      announce(notices.join(" "));
      byId("copy-text").value = text;
      byId("copy-dialog").showModal();
      byId("copy-text").select();
    }
  });

byId("copy-markdown").onclick = copy("markdown", "Copied as Markdown.");
byId("copy-chapters").onclick = copy("youtube", "Copied as YouTube chapters.");

byId("download").onclick = guarded(async () => {
  const { bytes, notices, name } = await exported("same");
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  announce([`Downloaded ${name}.`, ...notices].join(" "));
});

byId("start").onsubmit = (event) => {
  event.preventDefault();
  const text = byId("text").value;
  if (text.trim()) open(new File([text], PASTED));
  else showError(new Error("There is no text yet. Paste some, open a file, or try the example."));
};

byId("example").onclick = guarded(async () => {
  const response = await reach("static/example.txt");
  await open(new File([await response.blob()], "example.txt"));
});

byId("choose").onclick = () => byId("file").click();
byId("file").onchange = async ({ target }) => {
  if (target.files.length) await open(target.files[0]);
  target.value = "";
};

byId("back").onclick = () => showView("editor");
byId("new").onclick = () => {
  editor.panel.close();
  showView("start");
  byId("text").focus();
  byId("text").select();
};

const carriesFiles = (event) => event.dataTransfer.types.includes("Files");

addEventListener("dragover", (event) => {
  if (!carriesFiles(event)) return;
  event.preventDefault();
  byId("drop").hidden = false;
});
addEventListener("dragleave", (event) => (byId("drop").hidden ||= !event.relatedTarget));
addEventListener("drop", (event) => {
  if (!carriesFiles(event)) return;
  event.preventDefault();
  byId("drop").hidden = true;
  const { files } = event.dataTransfer;
  if (files.length === 1) open(files[0]);
  else showError(new Error("Drop one file at a time. “crosshead outline” takes many, and folders."));
});

addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey) || document.querySelector("dialog[open]")) return;
  const key = event.key.toLowerCase();
  if (view === "start" && key === "enter") byId("start").requestSubmit();
  if (view === "editor" && !editor.panel.hasTyping && (key === "z" || key === "y")) {
    event.preventDefault();
    editor.travel(key === "y" || event.shiftKey ? "redo" : "undo");
  }
});
