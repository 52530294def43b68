// Carries the reader's tables from page to page of a book that was opened from disk, since Firefox
// gives each file a storage of its own. They go in the address of the link that is followed.

(() => {
  if (location.protocol !== "file:") return;
  const KEYS = ["losses.costs", "losses.graders"]; // as in js/ui/editor/store.js
  const book = new URL("..", /** @type {HTMLScriptElement} */ (document.currentScript).src).href;

  /** When a record was saved, or 0 if there is none. @param {string | null} record */
  const savedAt = (record) => Number(record?.match(/"saved":(\d+)/)?.[1] ?? 0);

  const here = new URL(location.href);
  for (const key of KEYS.filter((it) => here.searchParams.has(it))) {
    const record = here.searchParams.get(key) ?? "";
    // The address loses it at once, so that no bookmark or copied link holds it.
    here.searchParams.delete(key);
    history.replaceState(history.state, "", here);
    if (savedAt(record) > savedAt(localStorage.getItem(key))) localStorage.setItem(key, record);
  }

  /** @param {MouseEvent} event */
  function carry({ target }) {
    const link = /** @type {Element} */ (target).closest("a");
    if (!link?.href.startsWith(book) || !link.pathname.endsWith(".html")) return;
    if (link.pathname === location.pathname) return;
    const [plain, url] = [link.href, new URL(link.href)];
    for (const key of KEYS) {
      const record = localStorage.getItem(key);
      if (record) url.searchParams.set(key, record);
    }
    link.href = url.href;
    setTimeout(() => (link.href = plain));
  }
  addEventListener("click", carry, true);
  addEventListener("auxclick", carry, true);
})();
