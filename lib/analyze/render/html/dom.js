/* Building elements and formatting numbers. Text only ever enters the page as text nodes. */

/** @typedef {Node|string|false|null|undefined} Child */

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Control characters and marks that reverse the writing direction could disguise what follows.
 * @param {string} text
 */
function printable(text) {
  return text.replace(/(?![\t\n])[\p{Cc}\p{Cf}]/gu, "\ufffd");
}

/**
 * @param {HTMLElement} parent
 * @param {Child[]} children
 */
function fill(parent, ...children) {
  parent.replaceChildren();
  for (const child of children) {
    if (child) parent.append(typeof child === "string" ? printable(child) : child);
  }
  return parent;
}

/**
 * @param {string} selector A tag and classes, as in "td.number".
 * @param {Child[]} children
 */
function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  return fill(element, ...children);
}

/**
 * @param {HTMLElement} element
 * @param {string} title
 */
function titled(element, title) {
  element.title = printable(title);
  return element;
}

/**
 * @param {() => void} action
 * @param {Child[]} children
 */
function linkButton(action, ...children) {
  const button = el("button.link", ...children);
  button.addEventListener("click", action);
  return button;
}

function unknown() {
  return el("span.muted", "unknown");
}

/**
 * @param {string} summary
 * @param {string[]} headings
 * @param {Child[][]} rows Null is unknown.
 */
function foldedTable(summary, headings, rows) {
  const row = (/** @type {Child[]} */ cells) =>
    el("tr", ...cells.map((cell) => el("td", cell ?? unknown())));
  const table = el(
    "table",
    el("thead", el("tr", ...headings.map((heading) => el("th", heading)))),
    el("tbody", ...rows.map(row)),
  );
  return rows.length > 0 && el("details", el("summary", summary), el("div.scroller", table));
}

/**
 * Make the buttons in an element one Tab stop. The arrow keys move among them.
 * @param {HTMLElement} group
 * @param {?Element} [stop] By default the first.
 */
function shareTabStop(group, stop) {
  const buttons = [...group.querySelectorAll("button")];
  for (const button of buttons) button.tabIndex = button === (stop ?? buttons[0]) ? 0 : -1;
  group.onkeydown = (event) => {
    const from = buttons.findIndex((button) => button === event.target);
    const step = stepOf(event);
    if (!step || from < 0) return;
    event.preventDefault();
    const next = buttons[Math.min(buttons.length - 1, Math.max(0, from + step))];
    shareTabStop(group, next);
    next.focus();
  };
}

/** @param {KeyboardEvent} event */
function isPlain(event) {
  return !event.altKey && !event.ctrlKey && !event.metaKey;
}

/**
 * How far a key moves in a list, or 0.
 * @param {KeyboardEvent} event
 */
function stepOf(event) {
  /** @type {Record<string, number|undefined>} */
  const steps = {
    ArrowUp: -1,
    ArrowLeft: -1,
    ArrowDown: 1,
    ArrowRight: 1,
    PageUp: -20,
    PageDown: 20,
    Home: -1e9,
    End: 1e9,
  };
  return (isPlain(event) && steps[event.key]) || 0;
}

/**
 * Mark one row of a table's body as the one that is shown.
 * @param {HTMLElement} body
 * @param {string} key
 */
function markCurrent(body, key) {
  for (const row of body.querySelectorAll("tr")) {
    row.setAttribute("aria-current", String(row.dataset.key === key));
  }
  shareTabStop(body, body.querySelector("[aria-current=true] button"));
}

const countFormat = new Intl.NumberFormat("en-US");

/** @param {number|null|undefined} count */
function formatCount(count) {
  return typeof count === "number" ? countFormat.format(count) : "unknown";
}

/**
 * @param {number} count
 * @param {string} noun
 */
function plural(count, noun) {
  const ending = /(s|ch)$/.test(noun) ? "es" : "s";
  return `${formatCount(count)} ${noun}${count === 1 ? "" : ending}`;
}

/**
 * @param {number|null|undefined} part
 * @param {number} whole
 */
function formatShare(part, whole) {
  const percent = whole ? (100 * (part ?? 0)) / whole : 0;
  return percent > 0 && percent < 0.05 ? "<0.1%" : `${percent.toFixed(1)}%`;
}

/** @param {?number} ns */
function formatTime(ns) {
  return ns === null ? "unknown" : `${Number((ns / 1e9).toFixed(ns < 1e7 ? 6 : 3))} s`;
}

/** @param {number} offset */
function formatOffset(offset) {
  return `0x${offset.toString(16)}`;
}

/** @param {string} reason */
function reasonLabel(reason) {
  const swatch = el("span.swatch");
  swatch.style.background = `var(--${reason})`;
  return el("span.tight", swatch, reason);
}

/** @param {number} samples */
function roundedPerLaunch(samples) {
  return samples < 100 ? Number(samples.toPrecision(3)) : Math.round(samples);
}
