// Calls to the server. It keeps nothing, so each call about a document carries the file.

import { byId } from "./dom.js";

let token = "";

export async function post(path, body) {
  const headers = { "Content-Type": "application/json" };
  if (token) headers.Authorization = `Bearer ${token}`;
  const response = await reach(path, { method: "POST", headers, body: JSON.stringify(body) });
  if (response.status === 401 && (await askForToken())) return post(path, body);
  const reply = await response.json().catch(() => null);
  if (response.ok && reply) return reply;
  throw new Error(reply?.error?.message ?? `The server answered with status ${response.status}.`);
}

export async function reach(path, options) {
  try {
    return await fetch(path, options);
  } catch {
    throw new Error("The server does not answer. Is “crosshead serve” still running?");
  }
}

function askForToken() {
  const dialog = byId("token-dialog");
  byId("token-hint").textContent = token
    ? "That token was not right."
    : "It is the one that the server was started with.";
  dialog.returnValue = "";
  if (!dialog.open) dialog.showModal();
  return new Promise((resolve) => {
    const closed = () => {
      if (dialog.returnValue) token = byId("token").value;
      resolve(Boolean(dialog.returnValue));
    };
    dialog.addEventListener("close", closed, { once: true });
  });
}

/** A File as the server takes it. Its bytes are read once, in case it changes on disk. */
export async function packFile(file) {
  const { max_bytes: limit } = await (await reach("health")).json();
  const largest = limit * 0.74; // base64 adds a third
  if (file.size > largest) {
    const megabytes = (bytes) => `${(bytes / 1e6).toFixed(1)} MB`;
    throw new Error(
      `${file.name} is ${megabytes(file.size)}, and the page takes up to ${megabytes(largest)}. ` +
        "Start the server with more --max-mb, or use “crosshead outline”.",
    );
  }
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, data: reader.result.split(";base64,")[1] ?? "" });
    reader.onerror = () => reject(new Error(`${file.name} cannot be read. Is it a folder?`));
    reader.readAsDataURL(file);
  });
}

export function unpackBytes(base64) {
  const characters = atob(base64);
  const bytes = new Uint8Array(characters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = characters.charCodeAt(i);
  return bytes;
}
