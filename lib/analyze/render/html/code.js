/* One kernel's source beside its assembly, and the detail of the selected row. */

const MAX_LINKS = 8;
const MAX_GEOMETRIES = 2;

const classesByKernel = wholeGroups(data.classes, (row) => row.kernel);

/** @param {Item[]} items */
function hottestFirst(items) {
  return [...items].sort((a, b) => samplesOf(b.counts) - samplesOf(a.counts));
}

/**
 * How often, how wide and from where a kernel was launched.
 * @param {Kernel} kernel
 */
function launchSentence(kernel) {
  const kinds = [...(launchesByKernel.get(kernel.id) ?? [])].sort(
    (a, b) => b.launches - a.launches,
  );
  const tables = tablesOf(kernel);
  const { sites, siteCount } = tables && "sites" in tables ? tables : { sites: [], siteCount: 0 };
  /** @type {(texts: string[], count: number) => string} */
  const some = (texts, count) =>
    texts.join(", ") + (count > texts.length ? ` and ${count - texts.length} more` : "");
  const geometries = kinds.slice(0, MAX_GEOMETRIES).map((kind) => kind.geometry);
  const uses = usesOf(kernel);
  const parts = [
    uses && atLeast + plural(uses, kernel.draws ? "draw" : "launch"),
    kinds.length && !kernel.draws && `as ${some(geometries, kinds.length)}`,
    siteCount && `${uses ? "from" : "Launched from"} ${some(sites, siteCount)}`,
  ].filter(Boolean);
  return parts.length > 0 && el("p", `${parts.join(" ")}.`);
}

/** @param {Kernel} kernel */
function workSentence(kernel) {
  const tables = tablesOf(kernel);
  return tables && "work" in tables && tables.work !== "" && el("p", tables.work);
}

class CodeView {
  /** @param {View} view */
  constructor(view) {
    this.view = view;
    const choose = (/** @type {Item} */ item) => this.choose(item);
    const follow = (/** @type {Item} */ item) => this.follow(item);
    this.source = new CodeList("source", choose, follow);
    this.assembly = new CodeList("assembly", choose, follow);
    /** @type {Map<string, Item>} */
    this.byName = new Map();
    this.kernelSamples = 0;
    /** @type {Item[]} */
    this.hottest = [];
    /** @type {Item|undefined} The last that "Next hottest" went to. */
    this.stepped = undefined;
    if (!kernels.length) {
      fill(byId("code"), byId("code-title"), el("p.muted", "There are no samples."));
      return;
    }
    byId("next-hottest").addEventListener("click", () => this.stepHottest(1));
    byId("code").addEventListener("keydown", (event) => {
      if (!isPlain(event)) return;
      if (event.key === "n" || event.key === "p") this.stepHottest(event.key === "n" ? 1 : -1);
      if (event.key === "Backspace") view.back();
    });
    view.watch(["kernel"], () => this.showKernel());
    view.watch(["kernel", "row"], () => this.showRow());
  }

  /**
   * Jump to a row, or else to the hottest instruction, and take the keyboard there.
   * @param {string} kernel
   * @param {string} row
   */
  open(kernel, row) {
    this.view.go({ kernel, row, at: "code" });
    this.focus();
  }

  /** @param {Item} item */
  follow(item) {
    this.open(this.view.get("kernel"), item.name ?? "");
  }

  /** @param {Item} item */
  choose(item) {
    this.view.set({ row: item.name ?? "", at: "code" });
    this.view.reveal("nearest");
  }

  focus() {
    (this.source.current ? this.source : this.assembly).element.focus({ preventScroll: true });
  }

  /**
   * From any other row, the next is the hottest of all.
   * @param {1|-1} step
   */
  stepHottest(step) {
    const { current } = this.assembly;
    const count = this.hottest.length;
    const isInTurn = current && (current === this.stepped || current === this.hottest[0]);
    this.stepped =
      this.hottest[isInTurn ? (this.hottest.indexOf(current) + step + count) % count : 0];
    if (this.stepped) this.choose(this.stepped);
  }

  /**
   * Each leads to its instruction with the most stalls.
   * @param {Kernel} kernel
   * @param {Listing} listing
   */
  classLinks(kernel, listing) {
    const links = classesByKernel.get(kernel.id)?.map((row) => {
      const text = `${row.class} ${formatShare(row.stalls, this.kernelSamples)}`;
      /** @param {Item} item */
      const stallsOf = ({ accesses }) =>
        accesses?.find((access) => access.class === row.class)?.stalls ?? 0;
      const most = largest(listing.assembly, stallsOf);
      const target = most && listing.assembly.find((item) => stallsOf(item) === most);
      return target ? linkButton(() => this.follow(target), text) : el("span", text);
    });
    if (!links) return null;
    const line = el("p.links", el("span", "Waits by class:"), ...links);
    shareTabStop(line);
    return line;
  }

  /**
   * Of each hot loop, which leads to its first instruction, or else of the body.
   * @param {Kernel} kernel
   */
  summaries(kernel) {
    const tables = tablesOf(kernel);
    if (!tables || !("summaries" in tables)) return [];
    return tables.summaries.map(({ offset, loop, text, details }) => {
      const first = offset !== null && this.byName.get(formatOffset(offset));
      const title = loop && `In ${loop}.`;
      return el(
        "p.summary",
        title && (first ? linkButton(() => this.follow(first), title) : title),
        el("b", `${title ? " " : ""}${text}.`),
        ` ${details}.`,
      );
    });
  }

  showKernel() {
    const key = this.view.get("kernel");
    const kernel = kernelsByKey.get(key) ?? kernels[0];
    const listing = listingOf(kernel);
    const fullName = fullNames.get(kernel.id);
    this.kernelSamples = samplesOf(kernel);
    this.byName = listing.byName;
    titled(
      fill(byId("code-title"), el("span", kernelName(kernel))),
      kernelName(kernel),
    ).classList.add("cut");
    const scope = kernel.id === NO_KERNEL ? "these" : "this kernel's";
    fill(
      byId("code-facts"),
      `Shares of ${scope} ${plural(this.kernelSamples, "sample")} in the ${WHOLE}`,
    );
    fill(
      byId("code-remarks"),
      key && !kernelsByKey.has(key) && el("p.warning", `This page has no kernel named ${key}.`),
      launchSentence(kernel),
      workSentence(kernel),
      this.classLinks(kernel, listing),
      ...this.summaries(kernel),
      ...listing.remarks.map((remark) => el("p", remark)),
      fullName && el("details", el("summary", "Full name"), el("p.mono", fullName)),
    );
    this.source.setItems(listing.source, this.kernelSamples);
    this.assembly.setItems(listing.assembly, this.kernelSamples);
    this.hottest = hottestFirst(listing.assembly.filter((item) => samplesOf(item.counts)));
    byId("next-hottest").hidden = this.hottest.length < 2;
  }

  showRow() {
    const name = this.view.get("row");
    const item = name ? this.byName.get(name) : this.hottest.at(0);
    const hadFocus =
      byId("panes").contains(document.activeElement) ||
      byId("detail").contains(document.activeElement);
    // The detail comes first, because its height decides that of the lists.
    if (item) this.showDetail(item);
    else fill(byId("detail"), name && el("p.warning", `This page does not hold ${name}.`));
    const inSource = item && this.source.items.includes(item);
    (inSource ? this.source : this.assembly).mark(item, []);
    (inSource ? this.assembly : this.source).mark(undefined, hottestFirst(item?.related ?? []));
    if (hadFocus) this.focus();
  }

  /** @param {Access} access */
  accessSentence({ expression, start, operation, access, stalls, cure }) {
    return el(
      "p",
      start === null ? expression : el("code", expression),
      `${expression ? " " : ""}(${operation}) `,
      access && `${access}. It `,
      `holds up ${formatShare(stalls, this.kernelSamples)} of the samples.`,
      cure && ` Try: ${cure}.`,
    );
  }

  /** @param {Item} item */
  showDetail(item) {
    const reasons = REASONS.filter((reason) => item.counts[reason]).map((reason) =>
      el("span.tight", reasonLabel(reason), ` ${formatCount(item.counts[reason])}`),
    );
    fill(
      byId("detail"),
      el(
        "p.links",
        el("b.mono", item.name),
        el("span", plural(samplesOf(item.counts), "sample")),
        ...reasons,
      ),
      this.links(item, "Waits for", item.causes, 0),
      this.links(
        item,
        `Causes ${plural(item.caused ?? 0, "stall")}, at`,
        item.waiters,
        item.caused ?? 0,
      ),
      ...(item.accesses ?? []).slice(0, MAX_LINKS).map((access) => this.accessSentence(access)),
      el(
        "p.muted.links",
        ...(item.remarks?.() ?? []).map((remark) => remark && el("span", remark)),
      ),
    );
  }

  /**
   * @param {Item} owner
   * @param {string} label
   * @param {Map<Item, number>|undefined} links
   * @param {number} total What their stalls add up to, with those that the page does not hold.
   */
  links(owner, label, links, total) {
    if (!links && !total) return null;
    const ranked = rankedLinks(links);
    const sum = (/** @type {typeof ranked} */ some) =>
      some.reduce((all, [, stalls]) => all + stalls, 0);
    const rest = Math.max(total, sum(ranked)) - sum(ranked.slice(0, MAX_LINKS));
    const parts = ranked.slice(0, MAX_LINKS).map(([item, stalls]) => {
      if (item === owner) return el("span", `itself (${formatCount(stalls)})`);
      const isInstruction = !this.source.items.includes(item);
      const line = isInstruction && item.related?.[0]?.name;
      const what =
        isInstruction &&
        (item.accesses?.[0].expression || item.text.replace(/^\(.*?\)\s*/, "").split(" ")[0]);
      const name = [item.name, what, line && `at ${line}`].filter(Boolean).join(" ");
      return linkButton(() => this.follow(item), `${name} (${formatCount(stalls)})`);
    });
    return el(
      "p.links",
      el("span", label),
      ...parts,
      rest > 0 && el("span", `other places (${formatCount(rest)})`),
    );
  }
}
