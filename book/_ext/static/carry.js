// Carries the reader's tables from page to page of a book that was opened from disk, since Firefox
// gives each file a storage of its own. They go in the address of the link that is followed.

(() => {
  if (location.protocol !== "file:") return;
  const KEYS = ["losses.costs", "losses.graders"]; // as in js/ui/editor/store.js
  const book = new URL("..", /** @type {HTMLScriptElement} */ (document.currentScript).src).href;

  /**
   * The newer of two records. This page's table may be unknown to it, and stays as an earlier one.
   * @param {string} carried
   * @param {string | null} own
   */
  function merged(carried, own) {
    const [theirs, ours] = [carried, own ?? "{}"].map((text) => JSON.parse(text));
    if (own && ours.saved >= theirs.saved) return own;
    const [table] = ours.tables ?? [];
    // An empty record says that the reader has asked to forget.
    if (table && theirs.tables.length && !carried.includes(JSON.stringify(table))) {
      theirs.tables.splice(1, 0, table);
    }
    return JSON.stringify(theirs);
  }

  const here = new URL(location.href);
  for (const key of KEYS.filter((it) => here.searchParams.has(it))) {
    const record = here.searchParams.get(key) ?? "";
    // The address loses it at once, so that no bookmark or copied link holds it.
    here.searchParams.delete(key);
    history.replaceState(history.state, "", here);
    localStorage.setItem(key, merged(record, localStorage.getItem(key)));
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
