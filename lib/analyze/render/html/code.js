/* One kernel's source beside its assembly, and the detail of the selected row. */

const MAX_LINKS = 8;

/** @param {Item[]} items */
function hottestFirst(items) {
  return [...items].sort((a, b) => samplesOf(b.counts) - samplesOf(a.counts));
}

class CodeView {
  constructor() {
    this.source = new CodeList("source", (item) => this.select(item));
    this.assembly = new CodeList("assembly", (item) => this.select(item));
    this.kernelSamples = 0;
    /** @type {Item[]} */
    this.hottest = [];
    this.hotIndex = 0;
    byId("next-hottest").addEventListener("click", () => this.stepHottest(1));
    byId("code").addEventListener("keydown", (event) => {
      if (event.altKey || event.ctrlKey || event.metaKey) return;
      if (event.key === "n" || event.key === "p") this.stepHottest(event.key === "n" ? 1 : -1);
    });
  }

  /**
   * @param {Kernel} kernel
   * @param {Place} [place] What to select, if not the hottest instruction.
   */
  show(kernel, place) {
    const listing = listingOf(kernel.id);
    const fullName = fullNames.get(kernel.id);
    this.kernelSamples = samplesOf(kernel);
    fill(byId("code-title"), el("span", kernelName(kernel))).classList.add("cut");
    const scope = kernel.id === NO_KERNEL ? "these" : "this kernel's";
    fill(
      byId("code-facts"),
      `Shares of ${scope} ${plural(this.kernelSamples, "sample")} in the whole run`,
    );
    fill(
      byId("code-remarks"),
      fullName && el("details", el("summary", "Full name"), el("p.mono", fullName)),
      ...listing.remarks.map((remark) => el("p", remark)),
    );
    this.source.setItems(listing.source, this.kernelSamples);
    this.assembly.setItems(listing.assembly, this.kernelSamples);
    this.hottest = hottestFirst(listing.assembly.filter((item) => samplesOf(item.counts)));
    this.hotIndex = 0;
    byId("next-hottest").hidden = this.hottest.length < 2;
    const first = (place && listing.find(place)) ?? this.hottest.at(0);
    if (first) this.select(first);
    else fill(byId("detail"));
  }

  /** Bring the section into view and hand it the keyboard. */
  reveal() {
    byId("code").scrollIntoView({ block: "nearest" });
    (this.source.current ? this.source : this.assembly).element.focus({ preventScroll: true });
  }

  /** @param {1|-1} step */
  stepHottest(step) {
    const count = this.hottest.length;
    if (!count) return;
    this.hotIndex = (this.hotIndex + step + count) % count;
    this.select(this.hottest[this.hotIndex]);
  }

  /** @param {Item} item */
  select(item) {
    const inSource = this.source.items.includes(item);
    (inSource ? this.source : this.assembly).mark(item, []);
    (inSource ? this.assembly : this.source).mark(undefined, hottestFirst(item.related ?? []));

    const samples = samplesOf(item.counts);
    const reasons = REASONS.filter((reason) => item.counts[reason]).map((reason) =>
      el("span.tight", reasonLabel(reason), ` ${formatCount(item.counts[reason])}`),
    );
    fill(
      byId("detail"),
      el("p", el("b.mono", item.name), el("span", plural(samples, "sample")), ...reasons),
      this.links("Waits for", item.causes),
      this.links(`Causes ${plural(item.caused ?? 0, "stall")} at`, item.waiters),
      el("p.muted", ...(item.remarks?.() ?? []).map((remark) => remark && el("span", remark))),
    );
  }

  /**
   * @param {string} label
   * @param {Map<Item, number>} [links]
   */
  links(label, links) {
    if (!links) return null;
    const buttons = rankedLinks(links)
      .slice(0, MAX_LINKS)
      .map(([item, stalls]) => {
        const isInstruction = !this.source.items.includes(item);
        const line = isInstruction && item.related?.[0]?.name;
        const opcode = isInstruction && item.text.replace(/^\(.*?\)\s*/, "").split(" ")[0];
        const go = () => {
          this.select(item);
          this.reveal();
        };
        const name = [item.name, opcode, line && `at ${line}`].filter(Boolean).join(" ");
        return linkButton(go, `${name} (${formatShare(stalls, this.kernelSamples)})`);
      });
    const more = links.size > MAX_LINKS && el("span", `and ${links.size - MAX_LINKS} more`);
    return el("p", el("span", label), ...buttons, more);
  }
}
