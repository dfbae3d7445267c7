/* Searching names, by words and by globs. */

/**
 * As for --kernel, a glob must fit a whole name or a whole part, as gemm is in ns::gemm<float>.
 * @param {string} glob
 */
function globPattern(glob) {
  const escape = (/** @type {string} */ text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const pieces = glob.split(/\*+/).map((piece) =>
    piece.replace(/\[[!^]?[^\]]+\]|./g, (token) => {
      if (token.length > 1) return token.replace("[!", "[^").replaceAll("\\", "\\\\");
      return token === "?" ? "." : escape(token);
    }),
  );
  // A lookahead is never tried again, so many stars cannot make the search slow.
  const rest = pieces
    .slice(1)
    .map((piece, index) =>
      index < pieces.length - 2 ? `(?=(.*?${piece}))(?:\\${index + 1})` : `.*${piece}`,
    );
  const start = pieces[0] || pieces.length === 1 ? "(?:^|[:.<,@ ])" : "^";
  try {
    return new RegExp(`${start}${pieces[0]}${rest.join("")}(?:$|[:.<>(),@#\\- ])`);
  } catch {
    return null; // Such as [z-a].
  }
}

/**
 * A test for names that hold every word of a search, in any letter case.
 * @param {string} search
 * @returns {(name: string) => boolean}
 */
function nameMatcher(search) {
  const words = search.toLowerCase().split(/\s+/);
  const patterns = words.map((word) => (/[*?[]/.test(word) ? globPattern(word) : null));
  return (name) => {
    const text = name.toLowerCase();
    return words.every((word, index) => text.includes(word) || patterns[index]?.test(text));
  };
}

/**
 * Tie a search box to one of the view's choices.
 * @param {View} view
 * @param {string} key
 * @param {string} id
 * @param {string} section
 */
function bindSearch(view, key, id, section) {
  const box = /** @type {HTMLInputElement} */ (byId(id));
  box.addEventListener("input", () => view.set({ [key]: box.value, at: section }));
  view.watch([key], () => {
    if (box.value !== view.get(key)) box.value = view.get(key);
  });
}

function focusSearchOnSlash() {
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
    event.preventDefault();
    byId("search").focus();
  });
}
