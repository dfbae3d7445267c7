/* What the reader has chosen. It lives in the page's address, so that Back and links work. */

// Browsers refuse more than 20 changes of the address a second.
const ADDRESS_PERIOD_MS = 60;

/** Empty texts are the defaults. `at` is the id of the section that the reader is in. */
class View {
  constructor() {
    this.choices = View.read();
    /** @type {(() => void)[]} */
    this.watchers = [];
    this.timer = 0;
    this.isUnwritten = false;
    addEventListener("popstate", (event) => {
      this.isUnwritten = false;
      this.choices = View.read();
      this.notify();
      // An address that was typed has no scroll position to restore.
      if (!event.state) this.arrive();
    });
    for (const link of document.querySelectorAll("nav a")) {
      link.addEventListener("click", (event) => {
        event.preventDefault();
        this.go({ at: link.getAttribute("href")?.slice(1) ?? "" });
      });
    }
  }

  static read() {
    const text = location.hash.slice(1);
    return new URLSearchParams(/^\w+$/.test(text) ? `at=${text}` : text);
  }

  /** Call it once the page is built. */
  arrive() {
    if (!history.state) this.reveal("start");
    history.replaceState(history.state ?? { jumps: 0 }, "");
  }

  /** @param {ScrollLogicalPosition} block */
  reveal(block) {
    const sections = [...document.querySelectorAll("section[id]")];
    sections.find((section) => section.id === this.get("at"))?.scrollIntoView({ block });
  }

  /** @param {string} key */
  get(key) {
    return this.choices.get(key) ?? "";
  }

  /**
   * Call `show` now, and whenever one of these choices changes.
   * @param {string[]} keys
   * @param {() => void} show
   */
  watch(keys, show) {
    let shown = "";
    const watcher = () => {
      const values = JSON.stringify(keys.map((key) => this.get(key)));
      if (values === shown) return;
      shown = values;
      show();
    };
    this.watchers.push(watcher);
    watcher();
  }

  notify() {
    for (const watcher of this.watchers) watcher();
  }

  /** @param {Record<string, string>} changes */
  apply(changes) {
    for (const [key, value] of Object.entries(changes)) {
      if (value) this.choices.set(key, value);
      else this.choices.delete(key);
    }
  }

  write() {
    this.timer = 0;
    if (!this.isUnwritten) return;
    this.isUnwritten = false;
    history.replaceState(history.state, "", `#${this.choices}`);
    this.timer = setTimeout(() => this.write(), ADDRESS_PERIOD_MS);
  }

  /**
   * A small step, which Back passes over.
   * @param {Record<string, string>} changes
   */
  set(changes) {
    this.apply(changes);
    this.isUnwritten = true;
    if (!this.timer) this.write();
    this.notify();
  }

  /**
   * A jump, which Back undoes.
   * @param {Record<string, string>} changes
   */
  go(changes) {
    clearTimeout(this.timer);
    this.write();
    const before = String(this.choices);
    this.apply(changes);
    if (String(this.choices) !== before) {
      history.pushState({ jumps: history.state.jumps + 1 }, "", `#${this.choices}`);
    }
    this.notify();
    this.reveal("nearest");
  }

  /** It never leaves the report. */
  back() {
    if (history.state.jumps) history.back();
  }
}

function setUpTheme() {
  const button = byId("theme");
  const preference = matchMedia("(prefers-color-scheme: dark)");
  /** @param {boolean} dark */
  const apply = (dark) => {
    document.documentElement.classList.toggle("dark", dark);
    button.setAttribute("aria-pressed", String(dark));
  };
  preference.addEventListener("change", (event) => apply(event.matches));
  apply(preference.matches);
  button.addEventListener("click", () => apply(button.getAttribute("aria-pressed") !== "true"));
  // It is the reader's, so it stays out of the address.
  try {
    const stored = localStorage.getItem("eustall-dark");
    if (stored) apply(stored === "true");
    button.addEventListener("click", () =>
      localStorage.setItem("eustall-dark", button.getAttribute("aria-pressed") ?? ""),
    );
  } catch {
    // The reader has turned storage off.
  }
}
