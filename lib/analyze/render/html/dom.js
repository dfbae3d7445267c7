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

/**
 * @param {string} summary
 * @param {string[]} headings
 * @param {Child[][]} rows
 */
function foldedTable(summary, headings, rows) {
  const table = el(
    "table",
    el("thead", el("tr", ...headings.map((heading) => el("th", heading)))),
    el("tbody", ...rows.map((cells) => el("tr", ...cells.map((cell) => el("td", cell))))),
  );
  return rows.length > 0 && el("details", el("summary", summary), el("div.scroller", table));
}

/**
 * Mark one row of a table as the one that is shown.
 * @param {HTMLElement} table
 * @param {number} id
 */
function markCurrent(table, id) {
  for (const row of table.querySelectorAll("tr")) {
    if (row.dataset.id) row.setAttribute("aria-current", String(row.dataset.id === String(id)));
  }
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
  const ending = noun.endsWith("s") ? "es" : "s";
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

/** @param {Reason} reason */
function reasonLabel(reason) {
  const swatch = el("span.swatch");
  swatch.style.background = `var(--${reason})`;
  return el("span.tight", swatch, reason);
}

/**
 * The reasons that occur, in words, so that nothing rests on colour alone.
 * @param {Counts} counts
 */
function describeCounts(counts) {
  return [...rankedStalls(counts), .../** @type {Reason[]} */ (counts.active ? ["active"] : [])]
    .map((reason) => `${reason} ${formatShare(counts[reason], samplesOf(counts))}`)
    .join(", ");
}

/**
 * A bar stacked by reason.
 * @param {Counts} counts
 * @param {number} fullScale The count that fills the parent's width.
 */
function heatBar(counts, fullScale) {
  const bar = el("span.heat");
  for (const reason of [...STALLS, /** @type {const} */ ("active")]) {
    const count = counts[reason];
    if (!count) continue;
    const part = bar.appendChild(el("span"));
    part.style.width = `${(100 * count) / fullScale}%`;
    part.style.background = `var(--${reason})`;
  }
  return titled(bar, describeCounts(counts));
}
