/*
 * A list of code rows. They are built in blocks as they come into view, so that its length costs
 * nothing, and are then kept, so that selected text stays selected.
 */

const BLOCK_ROWS = 100;
const ROW_HEIGHT_PX = 20;

/**
 * An expression, or an instruction without one, that holds threads up.
 * @typedef {Omit<Cause, "offset">} Access
 */
/**
 * A source line, an instruction, an address, or a heading between them.
 * @typedef {object} Item
 * @property {string} text
 * @property {string} [place] Line number, offset or address. A heading has none.
 * @property {string} [name] The place, as a link to it and the page's address say it.
 * @property {string} [aside] What follows a heading, or a remark on a row.
 * @property {number} [depth] The loops that it is in.
 * @property {Counts} counts
 * @property {number} [caused] The stalls that wait for it.
 * @property {Map<Item, number>} [causes] What it waits for, with the stalls put down to each.
 * @property {Map<Item, number>} [waiters]
 * @property {Item[]} [related] A line's instructions, or an instruction's line.
 * @property {Access[]} [accesses] The most stalls first.
 * @property {() => string[]} [remarks]
 */

/**
 * Most stalls first.
 * @param {Map<Item, number>} [links]
 */
function rankedLinks(links) {
  return [...(links ?? [])].sort((a, b) => b[1] - a[1]);
}

/**
 * A line's text with these expressions marked. One can lie within another.
 * @param {string} text
 * @param {Access[]} accesses
 */
function markedText(text, accesses) {
  // `start` counts bytes, so the expression begins at that character or before it.
  const spans = accesses
    .map((access) => ({
      access,
      start: access.start === null ? -1 : text.lastIndexOf(access.expression, access.start),
    }))
    .filter(({ start }) => start >= 0)
    .map(({ access, start }) => ({ access, start, end: start + access.expression.length }));
  const edges = [
    ...new Set([0, text.length, ...spans.flatMap(({ start, end }) => [start, end])]),
  ].sort((a, b) => a - b);
  return edges.slice(1).map((end, index) => {
    const part = text.slice(edges[index], end);
    const covering = spans.filter((span) => span.start < end && span.end >= end);
    const title = covering
      .map(({ access }) => `${access.expression}: ${access.operation}`)
      .join("\n");
    return covering.length
      ? titled(el(covering.length > 1 ? "mark.inner" : "mark", part), title)
      : part;
  });
}

class CodeList {
  /**
   * @param {string} id
   * @param {(item: Item) => void} onChoose
   * @param {(item: Item) => void} onFollow
   */
  constructor(id, onChoose, onFollow) {
    this.element = byId(id);
    this.onChoose = onChoose;
    this.onFollow = onFollow;
    /** @type {Item[]} */
    this.items = [];
    /** @type {Map<Item, HTMLElement>} Those that are built. */
    this.rows = new Map();
    /** @type {Item|undefined} The one selected here. */
    this.current = undefined;
    /** @type {Set<Item>} */
    this.related = new Set();
    /** @type {HTMLElement[]} */
    this.blocks = [];
    this.wholeSamples = 0;
    this.mostSamples = 0;
    this.observer = new IntersectionObserver(
      (entries) => {
        for (const entry of entries) {
          if (entry.isIntersecting)
            this.build(this.blocks.findIndex((block) => block === entry.target));
        }
      },
      { root: this.element, rootMargin: "400px" },
    );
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
    this.element.style.setProperty(
      "--place",
      `${largest(items, (item) => item.place?.length ?? 0)}ch`,
    );
    this.element.parentElement?.toggleAttribute("hidden", !items.length);
    this.rows.clear();
    this.observer.disconnect();
    this.blocks = Array.from({ length: Math.ceil(items.length / BLOCK_ROWS) }, (_, index) => {
      const block = el("div");
      block.setAttribute("role", "presentation");
      block.style.minHeight = `${Math.min(BLOCK_ROWS, items.length - index * BLOCK_ROWS) * ROW_HEIGHT_PX}px`;
      this.observer.observe(block);
      return block;
    });
    fill(this.element, ...this.blocks).scrollTo(0, 0);
    this.mark(undefined, []);
    this.build(0);
  }

  /** @param {number} index */
  build(index) {
    const block = this.blocks[index];
    if (!block || block.firstChild) return;
    const first = index * BLOCK_ROWS;
    this.items.slice(first, first + BLOCK_ROWS).forEach((item, offset) => {
      const row = block.appendChild(this.row(item));
      row.id = `${this.element.id}-${first + offset}`;
      this.rows.set(item, row);
      this.tint(item);
    });
  }

  /** @param {Item} item */
  tint(item) {
    const row = this.rows.get(item);
    if (!row || !item.place) return;
    row.setAttribute("aria-selected", String(item === this.current));
    row.classList.toggle("related", this.related.has(item));
    row.classList.toggle("cause", this.current?.causes?.has(item) ?? false);
  }

  /**
   * Select an item or none, tint others, and bring the selected or first tinted one into view.
   * @param {Item|undefined} current
   * @param {Item[]} related
   */
  mark(current, related) {
    const tinted = () => [
      ...(this.current ? [this.current, ...(this.current.causes?.keys() ?? [])] : []),
      ...this.related,
    ];
    const before = tinted();
    this.current = current;
    this.related = new Set(related);
    for (const item of [...before, ...tinted()]) this.tint(item);
    this.element.removeAttribute("aria-activedescendant");

    const shown = current ?? related.at(0);
    if (!shown) return;
    const block = Math.floor(this.items.indexOf(shown) / BLOCK_ROWS);
    for (const index of [block - 1, block, block + 1]) this.build(index);
    const row = this.rows.get(shown);
    if (!row) return;
    if (current) this.element.setAttribute("aria-activedescendant", row.id);
    const { scrollTop, clientHeight } = this.element;
    if (row.offsetTop < scrollTop || row.offsetTop + row.offsetHeight > scrollTop + clientHeight) {
      this.element.scrollTop = row.offsetTop - Math.max(0, (clientHeight - row.offsetHeight) / 2);
    }
  }

  /** @param {KeyboardEvent} event */
  key(event) {
    const rows = this.items.filter((item) => item.place);
    const from = rows.indexOf(this.current ?? [...this.related][0]);
    const step = stepOf(event);
    const cause = event.key === "Enter" && this.mainCause(rows[from]);
    if (step) this.onChoose(rows[Math.min(rows.length - 1, Math.max(0, from + step))]);
    else if (cause) this.onFollow(cause);
    else return;
    event.preventDefault();
  }

  /**
   * What an item waits for most, apart from itself.
   * @param {Item|undefined} item
   */
  mainCause(item) {
    return rankedLinks(item?.causes).find(([cause]) => cause !== item)?.[0];
  }

  /**
   * Whether stalls round to a percent of the kernel. The detail has the rest.
   * @param {number|undefined} stalls
   */
  isNotable(stalls) {
    return 200 * (stalls ?? 0) >= this.wholeSamples;
  }

  /** @param {Item} item */
  hints(item) {
    const cause = rankedLinks(item.causes)[0]?.[0] === item ? undefined : this.mainCause(item);
    const isLine = this.element.id === "source";
    const operations =
      item.accesses?.filter((access) => !isLine || this.isNotable(access.stalls)) ?? [];
    const wait =
      cause &&
      el(
        this.isNotable(item.causes?.get(cause)) ? "span.wait" : "span.wait.minor",
        `waits for ${isLine ? "line " : ""}${cause.place}`,
      );
    wait?.addEventListener("click", (event) => {
      event.stopPropagation();
      if (cause) this.onFollow(cause);
    });
    return [
      item.aside && el("span.muted", item.aside),
      ...[...new Set(operations.map((access) => access.operation))].map((text) =>
        el("span.operation", text),
      ),
      this.isNotable(item.caused) &&
        el("span.caused", `causes ${Math.round((100 * (item.caused ?? 0)) / this.wholeSamples)}%`),
      wait,
    ];
  }

  /** @param {Item} item */
  row(item) {
    if (!item.place)
      return el("div.row.heading", el("b", item.text), item.aside && ` ${item.aside}`);
    const samples = samplesOf(item.counts);
    const marked = this.element.id === "source" ? (item.accesses ?? []) : [];
    const text = markedText(
      item.text,
      marked.filter((access) => this.isNotable(access.stalls)),
    );
    const row = el(
      samples || item.caused ? "div.row" : "div.row.cold",
      el("span.share", samples > 0 && formatShare(samples, this.wholeSamples)),
      el("span.gauge", heatBar(item.counts, this.mostSamples)),
      el("span.place", item.place),
      el("span.body", el("span.text", ...text), el("span.hints", ...this.hints(item))),
    );
    row.style.setProperty("--depth", String(item.depth ?? 0));
    row.setAttribute("role", "option");
    row.addEventListener("click", () => this.onChoose(item));
    return row;
  }
}
