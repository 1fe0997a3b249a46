// Keeps one save in IndexedDB, for `src/bin/city/platform/browser.rs`. `gl.js` must be loaded first.
"use strict";
{
  let outcome = null;

  // Makes one request, and gives its result once the transaction has committed.
  const transact = (mode, ask) => new Promise((resolve, reject) => {
    const opening = indexedDB.open("pagemark-city");
    opening.onupgradeneeded = () => opening.result.createObjectStore("saves");
    opening.onerror = () => reject(opening.error);
    opening.onsuccess = () => resolve(opening.result);
  }).then((database) => new Promise((resolve, reject) => {
    const transaction = database.transaction("saves", mode);
    const request = ask(transaction.objectStore("saves"));
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(transaction.error);
  }).finally(() => database.close()));

  const begin = (job) => job().then(
    (bytes) => (outcome = { ok: 1, bytes }),
    (error) => (outcome = { ok: 0, bytes: new TextEncoder().encode(error?.message || String(error)) }),
  );

  // Addresses arrive as signed numbers.
  const memory = (address, length) => new Uint8Array(wasm_memory.buffer, address >>> 0, length);

  Object.assign(importObject.env, {
    store_begin_write(address, length) {
      const file = memory(address, length).slice();
      begin(async () => {
        await transact("readwrite", (saves) => saves.put(file, "city"));
        return new Uint8Array();
      });
    },
    store_begin_read() {
      begin(async () => {
        const file = await transact("readonly", (saves) => saves.get("city"));
        if (!(file instanceof Uint8Array)) throw new Error("no city has been saved here yet");
        return file;
      });
    },
    store_outcome_length: () => outcome?.bytes.length ?? -1,
    store_take_outcome(address) {
      const { ok, bytes } = outcome;
      outcome = null;
      memory(address, bytes.length).set(bytes);
      return ok;
    },
  });
}
