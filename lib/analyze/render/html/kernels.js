/* The table of kernels: sorted, searched, and narrowed to a time range. */

const KERNELS_PER_PAGE = 100;

/**
 * @typedef {object} Column
 * @property {string} heading
 * @property {(kernel: Kernel) => string|number|null|undefined} value What it is sorted by.
 * @property {(kernel: Kernel) => Child} [cell] By default the value, as a count.
 * @property {string} [style] The class of its cells; by default "number".
 */

class KernelTable {
  /** @param {(id: number) => void} onChoose */
  constructor(onChoose) {
    this.onChoose = onChoose;
    this.table = byId("kernel-table");
    this.search = /** @type {HTMLInputElement} */ (byId("search"));
    this.bins = data.timeline ? wholeGroups(data.timeline.kernels, (row) => row.id) : new Map();
    /** @type {?BinRange} */
    this.range = null;
    this.current = NaN;
    this.limit = KERNELS_PER_PAGE;
    this.mostSamples = 0;
    this.columns = this.makeColumns();
    this.sortColumn = this.columns[1];
    this.descending = true;
    this.headings = this.columns.map((column) => {
      const button = el("button", column.heading);
      button.addEventListener("click", () => this.sortBy(column));
      return el(`th.${column.style ?? "number"}`, button);
    });
    this.body = el("tbody");
    this.foot = el("tfoot");
    fill(this.table, el("thead", el("tr", ...this.headings)), this.body, this.foot);

    this.search.addEventListener("input", () => this.render());
    byId("more-kernels").addEventListener("click", () => {
      this.limit += 5 * KERNELS_PER_PAGE;
      this.render();
    });
    this.render();
  }

  /** @returns {Column[]} */
  makeColumns() {
    /** @param {Kernel} kernel */
    const stalled = (kernel) => samplesOf(kernel) - (kernel.active ?? 0);
    /** @type {Column[]} */
    const properties = [
      { heading: "SIMD", value: (kernel) => kernel.simd_width },
      { heading: "Registers", value: (kernel) => kernel.registers },
      { heading: "Spill bytes", value: (kernel) => kernel.spill_bytes },
      { heading: "Local bytes", value: (kernel) => kernel.local_memory_bytes },
      { heading: "Threads/EU", value: (kernel) => kernel.threads_per_eu },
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
        cell: (kernel) => kernel.active !== null && formatShare(stalled(kernel), samplesOf(kernel)),
      },
      {
        heading: "Main stall",
        style: "tight",
        value: (kernel) => rankedStalls(kernel)[0],
        cell: (kernel) => {
          const [stall] = rankedStalls(kernel);
          if (!stall) return null;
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
    this.descending = column === this.sortColumn ? !this.descending : !isText;
    this.sortColumn = column;
    this.render();
  }

  /** @param {?BinRange} range */
  setRange(range) {
    this.range = range;
    this.render();
  }

  /** @param {number} id */
  setCurrent(id) {
    this.current = id;
    markCurrent(this.table, id);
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
    const order = typeof x === "string" ? x.localeCompare(String(y)) : x - Number(y);
    return this.descending ? -order : order;
  }

  /** @param {Kernel} kernel */
  row(kernel) {
    const cells = this.columns.map(({ value, cell, style }) => {
      const count = value(kernel);
      const content = cell ? cell(kernel) : typeof count === "number" && formatCount(count);
      return el(`td.${style ?? "number"}`, content);
    });
    const row = el("tr.choice", ...cells);
    row.dataset.id = String(kernel.id);
    row.addEventListener("click", () => this.onChoose(kernel.id));
    return row;
  }

  render() {
    const words = this.search.value.toLowerCase().split(/\s+/);
    const matches = this.inRange().filter((kernel) => {
      const name = `${kernelName(kernel)} ${fullNames.get(kernel.id) ?? ""}`.toLowerCase();
      return words.every((word) => name.includes(word));
    });
    const shown = matches.sort((a, b) => this.compare(a, b)).slice(0, this.limit);
    this.mostSamples = largest(matches, samplesOf);
    fill(this.body, ...shown.map((kernel) => this.row(kernel)));
    this.setCurrent(this.current);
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
      ...this.columns.slice(3).map(() => el("td")),
    );
    fill(this.foot, rest > 0 && restRow);
    fill(
      byId("scope"),
      `${this.range?.text ?? "Whole run"}: ${plural(samplesOf(whole), "sample")}`,
    );
    byId("whole-run").hidden = !this.range;
    const hiddenCount = matches.length - shown.length;
    fill(byId("more-kernels"), `Show more (${formatCount(hiddenCount)} left)`).hidden =
      !hiddenCount;
  }
}
