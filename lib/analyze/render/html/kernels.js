/* The table of kernels: sorted, searched, and narrowed to a time range. */

const KERNELS_PER_PAGE = 100;
const nameOrder = new Intl.Collator("en", { numeric: true });

/**
 * @typedef {object} Column
 * @property {string} heading
 * @property {(kernel: Kernel) => string|number|null|undefined} value What it is sorted by.
 * @property {(kernel: Kernel) => Child} [cell] By default the value, as a count.
 * @property {boolean} [isUntimed] A time range hides it, since it cannot follow one.
 * @property {string} [style] The class of its cells; by default "number".
 */

class KernelTable {
  /**
   * @param {View} view
   * @param {(key: string) => void} onChoose
   */
  constructor(view, onChoose) {
    this.view = view;
    this.onChoose = onChoose;
    this.bins = data.timeline ? wholeGroups(data.timeline.kernels, (row) => row.id) : new Map();
    /** @type {?BinRange} */
    this.range = null;
    this.limit = KERNELS_PER_PAGE;
    this.mostSamples = 0;
    this.columns = this.makeColumns();
    this.sortColumn = this.columns[1];
    this.descending = true;
    this.headings = this.columns.map((column) => {
      const button = el("button", column.heading);
      button.addEventListener("click", () => this.sortBy(column));
      return this.cell("th", column, button);
    });
    const head = el("thead", el("tr", ...this.headings));
    this.body = el("tbody");
    this.foot = el("tfoot");
    fill(byId("kernel-table"), head, this.body, this.foot);
    shareTabStop(head);

    byId("more-kernels").addEventListener("click", () => {
      this.limit += 5 * KERNELS_PER_PAGE;
      this.render();
    });
    bindSearch(view, "search", "search", "kernels");
    view.watch(["search", "sort", "order"], () => {
      this.sortColumn =
        this.columns.find((column) => column.heading === view.get("sort")) ?? this.columns[1];
      this.descending = view.get("order") !== "up";
      this.render();
    });
    view.watch(["kernel"], () => this.markCurrent());
  }

  /** @returns {Column[]} */
  makeColumns() {
    /** @param {Kernel} kernel */
    const stalled = (kernel) => samplesOf(kernel) - (kernel.active ?? 0);
    /** @type {Column[]} */
    const properties = [
      {
        heading: launchHeading,
        value: usesOf,
        cell: launchCell,
        isUntimed: true,
      },
      {
        heading: "Samples each",
        value: (kernel) => {
          const uses = usesOf(kernel);
          return uses && !data.launchesMayBeShort
            ? roundedPerLaunch((kernel.launch_samples ?? 0) / uses)
            : null;
        },
        isUntimed: true,
      },
      ...data.quantities.map(({ name, heading }) => ({
        heading,
        /** @param {Kernel} kernel */
        value: (kernel) => Reflect.get(kernel, name),
      })),
    ];
    return [
      {
        heading: "Kernel",
        style: "name",
        value: kernelName,
        cell: (kernel) => {
          const button = el("button.link.cut", kernelName(kernel));
          return titled(button, fullNames.get(kernel.id) ?? kernelName(kernel));
        },
      },
      { heading: "Samples", value: samplesOf },
      {
        heading: "Share",
        value: samplesOf,
        cell: (kernel) => formatShare(samplesOf(kernel), samplesOf(this.range?.counts ?? totals)),
      },
      {
        heading: "By reason",
        style: "wide",
        value: samplesOf,
        cell: (kernel) => heatBar(kernel, this.mostSamples),
      },
      {
        heading: "Stalled",
        value: (kernel) => stalled(kernel) / samplesOf(kernel),
        cell: (kernel) =>
          kernel.active === null ? unknown() : formatShare(stalled(kernel), samplesOf(kernel)),
      },
      {
        heading: "Main stall",
        style: "tight",
        value: (kernel) => rankedStalls(kernel)[0],
        cell: (kernel) => {
          const [stall] = rankedStalls(kernel);
          if (!stall) return el("span.muted", "none");
          return el(
            "span",
            reasonLabel(stall),
            ` ${formatShare(kernel[stall], samplesOf(kernel))}`,
          );
        },
      },
      ...properties.filter((column) => kernels.some((kernel) => column.value(kernel) !== null)),
    ];
  }

  /** @param {Column} column */
  sortBy(column) {
    const isText = column.style === "name" || column.style === "tight";
    const descending = column === this.sortColumn ? !this.descending : !isText;
    this.view.set({ sort: column.heading, order: descending ? "" : "up", at: "kernels" });
  }

  /** @param {?BinRange} range */
  setRange(range) {
    this.range = range;
    this.render();
  }

  markCurrent() {
    markCurrent(this.body, this.view.get("kernel") || kernelKey(kernels.at(0)?.id ?? null));
  }

  /**
   * @param {"th"|"td"} tag
   * @param {Column} column
   * @param {Child} content
   */
  cell(tag, column, content) {
    return el(`${tag}.${column.style ?? "number"}${column.isUntimed ? ".untimed" : ""}`, content);
  }

  /**
   * The kernels with their counts in the selected range.
   * @returns {Kernel[]}
   */
  inRange() {
    const range = this.range;
    if (!range) return kernels;
    /** @param {{bin: number}} row */
    const isSelected = (row) => row.bin >= range.first && row.bin <= range.last;
    return kernels
      .map((kernel) => ({
        ...kernel,
        ...sumCounts(this.bins.get(kernel.id)?.filter(isSelected) ?? []),
      }))
      .filter(samplesOf);
  }

  /**
   * Unknown values go last in both directions.
   * @param {Kernel} a
   * @param {Kernel} b
   */
  compare(a, b) {
    const [x, y] = [this.sortColumn.value(a) ?? null, this.sortColumn.value(b) ?? null];
    if (x === null || y === null) return Number(x === null) - Number(y === null);
    const order = typeof x === "string" ? nameOrder.compare(x, String(y)) : x - Number(y);
    return this.descending ? -order : order;
  }

  /** @param {Kernel} kernel */
  row(kernel) {
    const cells = this.columns.map((column) => {
      const count = column.value(kernel);
      const content =
        column.cell?.(kernel) ?? (typeof count === "number" ? formatCount(count) : unknown());
      return this.cell("td", column, content);
    });
    const row = el("tr.choice", ...cells);
    row.dataset.key = kernelKey(kernel.id);
    row.addEventListener("click", () => this.onChoose(kernelKey(kernel.id)));
    return row;
  }

  render() {
    const fits = nameMatcher(this.view.get("search"));
    const matches = this.inRange().filter((kernel) =>
      fits(`${kernelName(kernel)} ${fullNames.get(kernel.id) ?? ""}`),
    );
    const shown = matches.sort((a, b) => this.compare(a, b)).slice(0, this.limit);
    this.mostSamples = largest(matches, samplesOf);
    fill(this.body, ...shown.map((kernel) => this.row(kernel)));
    this.markCurrent();
    byId("kernel-table").classList.toggle("in-range", this.range !== null);
    this.headings.forEach((heading, index) => {
      const order = this.descending ? "descending" : "ascending";
      heading.setAttribute("aria-sort", this.columns[index] === this.sortColumn ? order : "none");
    });

    // A last row holds whatever the others do not, so that the column always adds up.
    const whole = this.range?.counts ?? totals;
    const rest = samplesOf(sumCounts(shown, whole, -1));
    const restRow = el(
      "tr",
      el("td", shown.length ? "All others" : "No kernel matches. All others"),
      el("td.number", formatCount(rest)),
      el("td.number", formatShare(rest, samplesOf(whole))),
      ...this.columns.slice(3).map((column) => this.cell("td", column, null)),
    );
    fill(this.foot, rest > 0 && restRow);
    fill(
      byId("scope"),
      `${this.range?.text ?? `The ${WHOLE}`}: ${plural(samplesOf(whole), "sample")}`,
    );
    byId("whole-run").hidden = !this.range;
    const hiddenCount = matches.length - shown.length;
    fill(byId("more-kernels"), `Show more (${formatCount(hiddenCount)} left)`).hidden =
      !hiddenCount;
  }
}
