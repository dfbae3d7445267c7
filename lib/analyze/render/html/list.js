/* A list of code rows that builds only those in view, so that its length costs nothing. */

const ROW_HEIGHT_PX = 20;
const ROWS_BUILT = 60;

/**
 * A source line, an instruction, an address, or a heading between them.
 * @typedef {object} Item
 * @property {string} text
 * @property {string} [place] Line number, offset or address. A heading has none.
 * @property {string} [name] The place, as a link to it says it.
 * @property {Counts} counts
 * @property {number} [caused] The stalls of others that wait for it.
 * @property {Map<Item, number>} [causes] What it waits for, with the stalls put down to each.
 * @property {Map<Item, number>} [waiters]
 * @property {Item[]} [related] A line's instructions, or an instruction's line.
 * @property {() => string[]} [remarks]
 */

/**
 * Most stalls first.
 * @param {Map<Item, number>} [links]
 */
function rankedLinks(links) {
  return [...(links ?? [])].sort((a, b) => b[1] - a[1]);
}

class CodeList {
  /**
   * @param {string} id
   * @param {(item: Item) => void} onChoose
   */
  constructor(id, onChoose) {
    this.element = byId(id);
    this.content = this.element.appendChild(el("div"));
    this.content.setAttribute("role", "presentation");
    this.onChoose = onChoose;
    /** @type {Item[]} */
    this.items = [];
    /** @type {Item|undefined} The one selected here. */
    this.current = undefined;
    /** @type {Set<Item>} */
    this.related = new Set();
    this.wholeSamples = 0;
    this.mostSamples = 0;
    this.firstBuilt = 0;
    this.element.addEventListener("scroll", () => {
      if (this.firstToBuild() !== this.firstBuilt) this.render();
    });
    this.element.addEventListener("keydown", (event) => this.key(event));
  }

  /**
   * @param {Item[]} items
   * @param {number} wholeSamples What shares are shares of.
   */
  setItems(items, wholeSamples) {
    this.items = items;
    this.wholeSamples = wholeSamples;
    this.mostSamples = largest(items, (item) => samplesOf(item.counts));
    const pointerColumns = largest(items, (item) => this.pointer(item)?.text.length ?? 0);
    const placeColumns = largest(items, (item) => item.place?.length ?? 0);
    this.element.style.setProperty("--pointers", `${pointerColumns}ch`);
    this.element.style.setProperty("--place", `${placeColumns}ch`);
    this.element.hidden = !items.length;
    this.content.style.height = `${items.length * ROW_HEIGHT_PX}px`;
    this.mark(undefined, []);
    this.element.scrollTo(0, 0);
  }

  /**
   * Select an item or none, tint others, and bring the selected or first tinted one into view.
   * @param {Item|undefined} current
   * @param {Item[]} related
   */
  mark(current, related) {
    this.current = current;
    this.related = new Set(related);
    const top = this.items.indexOf(current ?? related[0]) * ROW_HEIGHT_PX;
    const { scrollTop, clientHeight } = this.element;
    if (top >= 0 && (top < scrollTop || top + ROW_HEIGHT_PX > scrollTop + clientHeight)) {
      this.element.scrollTop = top - ROW_HEIGHT_PX * Math.floor(clientHeight / 2 / ROW_HEIGHT_PX);
    }
    this.render();
  }

  /** @param {KeyboardEvent} event */
  key(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    /** @type {Record<string, number|undefined>} */
    const steps = { ArrowUp: -1, ArrowDown: 1, PageUp: -20, PageDown: 20, Home: -1e9, End: 1e9 };
    const step = steps[event.key];
    const rows = this.items.filter((item) => item.place);
    const from = rows.indexOf(this.current ?? [...this.related][0]);
    /** @type {Item|undefined} */
    let target;
    if (step) target = rows[Math.min(rows.length - 1, Math.max(0, from + step))];
    else if (event.key === "Enter") target = rankedLinks(rows[from]?.causes)[0]?.[0];
    else if (event.key === "Backspace") target = rankedLinks(rows[from]?.waiters)[0]?.[0];
    if (!target) return;
    event.preventDefault();
    this.onChoose(target);
  }

  /**
   * A link to what an item waits for, or the share that it causes if that is larger. The detail
   * below the list has both.
   * @param {Item} item
   * @returns {{selector: string, text: string, cause?: Item}|undefined}
   */
  pointer(item) {
    if (!item.causes && !item.caused) return undefined;
    const percentOf = (/** @type {number} */ stalls) =>
      Math.round((100 * stalls) / this.wholeSamples);
    const [[cause, stalls] = [undefined, 0], second] = rankedLinks(item.causes);
    const caused = percentOf(item.caused ?? 0);
    if (caused > percentOf(stalls)) return { selector: "span.caused", text: `causes ${caused}%` };
    const selector = percentOf(stalls) ? "span.wait" : "span.wait.minor";
    const more = second && percentOf(second[1]) ? "+" : "";
    return cause && { selector, text: `waits ${cause.place}${more}`, cause };
  }

  /**
   * @param {Item} item
   * @param {number} index
   */
  row(item, index) {
    if (!item.place) return el("div.row.heading", item.text);
    const samples = samplesOf(item.counts);
    const pointer = this.pointer(item);
    const label = pointer && el(pointer.selector, pointer.text);
    const row = el(
      samples || item.caused ? "div.row" : "div.row.cold",
      el("span.share", samples > 0 && formatShare(samples, this.wholeSamples)),
      el("span.gauge", heatBar(item.counts, this.mostSamples)),
      el("span.pointers", label),
      el("span.place", item.place),
      el("span.text", item.text),
    );
    row.id = `${this.element.id}-${index}`;
    row.setAttribute("role", "option");
    row.setAttribute("aria-selected", String(item === this.current));
    row.classList.toggle("related", this.related.has(item));
    row.classList.toggle("cause", this.current?.causes?.has(item) ?? false);
    if (item === this.current) this.element.setAttribute("aria-activedescendant", row.id);
    row.addEventListener("click", (event) =>
      this.onChoose((event.target === label && pointer?.cause) || item),
    );
    return row;
  }

  firstToBuild() {
    return Math.max(0, 10 * Math.floor(this.element.scrollTop / ROW_HEIGHT_PX / 10) - 10);
  }

  render() {
    const first = (this.firstBuilt = this.firstToBuild());
    this.element.removeAttribute("aria-activedescendant");
    this.content.style.paddingTop = `${first * ROW_HEIGHT_PX}px`;
    const items = this.items.slice(first, first + ROWS_BUILT);
    fill(this.content, ...items.map((item, index) => this.row(item, first + index)));
  }
}
