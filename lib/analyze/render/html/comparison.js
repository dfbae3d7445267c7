/* The page of eustall diff: two runs side by side. diff.c writes its data. */

const PAIRS_PER_PAGE = 100;

/**
 * @typedef {{before: ?number, after: ?number, change: string, interval: string,
 *   verdict: ?string}} Change
 * @typedef {Change & {kind: "launch"|"class"|"reason", name: string}} Measure
 * @typedef {Change & {name: string, before_name: ?string, gate: ?string,
 *   launches: string}} Pair
 * @typedef {Change & {file: ?string, offset: ?number, instruction: ?string, before_line: number,
 *   after_line: number, before_text: ?string, after_text: ?string}} PairedPlace
 * @typedef {{line: string, second_line: ?string}} CodeChange
 * @typedef {{measures: Table<Measure>, codeChanges: Table<CodeChange>, placeCount: number,
 *   places: Table<PairedPlace>}} PairDetail
 */
/**
 * @type {{version: string, before: string, after: string, answer: string, verdict: ?string,
 *   gate: ?string, gateText: string, workDifferences: number, weaknesses: string[],
 *   unnamed: number[], measures: Table<Measure>, kernelCount: number, kernels: Table<Pair>,
 *   details: PairDetail[]}}
 */
const comparison = JSON.parse(byId("data").textContent ?? "");
const pairs = rowsOf(comparison.kernels);
const pairKeys = uniqueNames(pairs, (pair) => pair.name);

/** @param {Change[]} changes */
function largestAmount(changes) {
  return largest(changes, (change) => Math.max(change.before ?? 0, change.after ?? 0));
}

/**
 * The two amounts, with bars that grow away from each other.
 * @param {Change} change
 * @param {number} fullScale
 * @param {(amount: number) => string} format
 */
function amountCells(change, fullScale, format = formatCount) {
  const [before, after] = /** @type {const} */ (["before", "after"]).map((side) => {
    const amount = change[side];
    const bar = el("span");
    bar.style.width = `${(100 * (amount ?? 0)) / fullScale}%`;
    return [
      el("td.number", amount === null ? unknown() : format(amount)),
      el(`td.bar.${side}`, bar),
    ];
  });
  return [...before, ...after.reverse()];
}

/** @param {Change} change */
function changeCells({ before, after, change, interval, verdict }) {
  const presence = !before && after ? "new" : before && !after ? "gone" : "";
  return [
    el(`td.number.${verdict ?? "noise"}`, change || presence),
    el("td.number.muted", interval),
    el(`td.${verdict ?? "noise"}`, verdict ?? unknown()),
  ];
}

/** @param {string} subject */
function changeHeadings(subject) {
  const amounts = [el("th.number", "Before"), el("th"), el("th"), el("th.number", "After")];
  const changes = [el("th.number", "Change"), el("th.number", "Interval"), el("th", "Verdict")];
  return el("thead", el("tr", el("th", subject), ...amounts, ...changes));
}

/** @param {Table<Measure>} table */
function measureTables(table) {
  const subjects = {
    launch: "Launches",
    class: "Stalls, by class of wait",
    reason: "Share of samples; changes in points",
  };
  /** @type {Record<Measure["kind"], (amount: number) => string>} */
  const formats = {
    launch: (amount) => formatCount(roundedPerLaunch(amount)),
    class: formatCount,
    reason: (share) => formatShare(share, 1),
  };
  const groups = [...groupBy(rowsOf(table), (measure) => measure.kind)].flatMap(
    ([kind, measures]) => {
      const rows = measures.map((measure) =>
        el(
          "tr",
          el("td", kind === "reason" ? reasonLabel(measure.name) : measure.name),
          ...amountCells(measure, largestAmount(measures), formats[kind]),
          ...changeCells(measure),
        ),
      );
      return [changeHeadings(subjects[kind]), el("tbody", ...rows)];
    },
  );
  return el("table", ...groups);
}

/**
 * By offset or by line. A line that was removed stays behind the one that it followed.
 * @param {PairedPlace[]} places
 */
function inSourceOrder(places) {
  let anchor = 0;
  const keyed = [...places]
    .sort((a, b) => a.before_line - b.before_line)
    .map((place) => {
      if (place.before_line && place.after_line) anchor = place.after_line;
      return { place, key: place.offset ?? (place.after_line || anchor + 0.5) };
    });
  return keyed.sort((a, b) => a.key - b.key).map(({ place }) => place);
}

/** @param {PairedPlace[]} places */
function placeTable(places) {
  const fullScale = largestAmount(places);
  /** @type {(place: PairedPlace, line: number, text: ?string) => HTMLElement[]} */
  const side = (place, line, text) => [
    el(
      "td.number.place",
      place.offset === null ? line > 0 && String(line) : formatOffset(place.offset),
    ),
    el(
      "td.text",
      place.instruction?.replace(/\s+/g, " ") ??
        (place.file && !place.before_line && !place.after_line
          ? "Edited, so compared as a whole"
          : text),
      place.offset !== null && line > 0 && el("span.muted", ` line ${line}`),
    ),
  ];
  /** @param {PairedPlace} place */
  const row = (place) => {
    const [change, , verdict] = changeCells(place);
    // A line that has no code in one of the runs has no text there.
    const before = side(
      place,
      place.before || place.before_text ? place.before_line : 0,
      place.before_text,
    );
    const after = side(
      place,
      place.after || place.after_text ? place.after_line : 0,
      place.after_text,
    );
    return el(
      "tr",
      ...before,
      ...amountCells(place, fullScale),
      ...after,
      titled(change, place.interval),
      verdict,
    );
  };
  const byOffset = places[0].offset !== null;
  const fileOf = (/** @type {PairedPlace} */ place) => place.file?.split("/").pop() ?? "No line";
  const files = groupBy(places, (place) =>
    byOffset ? "The same code in both runs" : fileOf(place),
  );
  const groups = [...files].flatMap(([file, members]) => {
    const headings = [el("th"), el("th", file), el("th.number", "Before"), el("th"), el("th")];
    headings.push(
      el("th.number", "After"),
      el("th"),
      el("th", file),
      el("th.number", "Change"),
      el("th", "Verdict"),
    );
    return [el("thead", el("tr", ...headings)), el("tbody", ...inSourceOrder(members).map(row))];
  });
  return el("div.scroller.tall", el("table.side-by-side", ...groups));
}

/** @param {Pair} pair */
function showPair(pair) {
  const detail = comparison.details.at(pairs.indexOf(pair));
  const places = detail ? rowsOf(detail.places) : [];
  const facts = [
    pair.before_name && `In the run before, it is ${pair.before_name}.`,
    pair.launches && `Launches: ${pair.launches}.`,
    !detail && "Its details are left out, to keep the page small. --kernel selects it.",
    detail &&
      !detail.placeCount &&
      "It is compared only as a whole: its places match by neither code nor source line.",
    detail &&
      places.length < detail.placeCount &&
      `These are the ${formatCount(places.length)} most notable of its ${plural(detail.placeCount, "place")}.`,
  ];
  fill(byId("pair-title"), pair.name);
  fill(byId("pair-facts"), facts.filter(Boolean).join(" "));
  const changes = (detail ? rowsOf(detail.codeChanges) : []).map((change) =>
    el("li", change.line, change.second_line && el("div", change.second_line)),
  );
  fill(byId("code-changes"), ...changes).hidden = !changes.length;
  fill(byId("places"), places.length > 0 && placeTable(places));
  fill(byId("pair-measures"), detail && measureTables(detail.measures));
}

/** @param {View} view */
function showPairs(view) {
  const body = el("tbody");
  const [before, after] = comparison.unnamed;
  const unnamed = el(
    "tr",
    el("td", "Without a kernel"),
    ...amountCells({ before, after, change: "", interval: "", verdict: null }, Infinity),
    el("td"),
    el("td"),
    el("td"),
  );
  fill(
    byId("kernel-table"),
    changeHeadings("Kernel"),
    body,
    before + after > 0 && el("tfoot", unnamed),
  );
  const current = () => pairs.find((pair) => pairKeys.get(pair) === view.get("kernel")) ?? pairs[0];
  let limit = PAIRS_PER_PAGE;

  const render = () => {
    const fits = nameMatcher(view.get("search"));
    const matches = pairs.filter((pair) => fits(`${pair.name} ${pair.before_name ?? ""}`));
    const fullScale = largestAmount(matches);
    const rows = matches.slice(0, limit).map((pair) => {
      const name = el(
        "td.name",
        el("button.link", pair.name),
        pair.gate && el("b.more", ` ${pair.gate}`),
        pair.before_name && el("div.muted", `was ${pair.before_name}`),
      );
      const row = el("tr.choice", name, ...amountCells(pair, fullScale), ...changeCells(pair));
      row.dataset.key = pairKeys.get(pair);
      row.addEventListener("click", () => {
        view.go({ kernel: pairKeys.get(pair) ?? "", at: "pair" });
        byId("pair").focus({ preventScroll: true });
      });
      return row;
    });
    markCurrent(fill(body, ...rows), pairKeys.get(current()) ?? "");
    const left = matches.length - rows.length;
    fill(byId("more-kernels"), `Show more (${formatCount(left)} left)`).hidden = !left;
  };
  byId("more-kernels").addEventListener("click", () => {
    limit += 5 * PAIRS_PER_PAGE;
    render();
  });
  bindSearch(view, "search", "search", "kernels");
  view.watch(["search"], render);
  view.watch(["kernel"], () => {
    markCurrent(body, pairKeys.get(current()) ?? "");
    if (pairs.length) showPair(current());
  });
  const held = pairs.length < comparison.kernelCount ? `${formatCount(pairs.length)} of ` : "";
  fill(
    byId("scope"),
    `${held}${plural(comparison.kernelCount, "kernel")}, the largest changes first`,
  );
  byId("pair").hidden = !pairs.length;
}

function showComparison() {
  setUpTheme();
  const view = new View();
  const { weaknesses, workDifferences, gate } = comparison;
  document.title = printable(`${comparison.answer || "Two runs"} · eustall diff`);
  fill(
    byId("differences"),
    workDifferences > 0 &&
      el(
        "p.note",
        el("b", "The runs did not do the same work. "),
        weaknesses.slice(0, workDifferences).join(" "),
      ),
  );
  fill(byId("before"), comparison.before);
  fill(byId("after"), comparison.after);
  fill(
    byId("answer"),
    comparison.answer || "The amounts of samples cannot be compared.",
  ).className = comparison.verdict ?? "";
  fill(
    byId("gate"),
    gate && el("p", el(gate === "Passed" ? "b.fewer" : "b.more", `${gate}. `), comparison.gateText),
  );
  fill(
    byId("weaknesses"),
    ...weaknesses.slice(workDifferences).map((text) => el("li", el("b.warning", "! "), text)),
  );
  fill(byId("measures"), measureTables(comparison.measures));
  showPairs(view);
  fill(
    byId("footer"),
    `Made by eustall ${comparison.version}. Counts are samples, at the rate of the run before. `,
    "A change is noise if its interval includes zero.",
  );
  focusSearchOnSlash();
  view.arrive();
}

showComparison();
