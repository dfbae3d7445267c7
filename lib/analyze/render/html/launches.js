/* Launches and ranges: their tracks beneath the timeline, and the table of geometries. */

const ALL_LAUNCHES = 0;
const LAUNCHES_LISTED = 100;
const RANGE_ROWS = 4;
const NAMES_IN_READOUT = 3;

/** It goes before every count of launches. */
const atLeast = data.launchesMayBeShort ? "at least " : "";
const launchNoun = data.launchesAreDraws ? "draw" : "launch";
const launchHeading = data.launchesAreDraws ? "Draws" : "Launches";
const launchKinds = rowsOf(data.launches);
const launchesByKernel = groupBy(launchKinds, (launch) => launch.kernel);
const launchBins = data.timeline && wholeGroups(data.timeline.launches, (row) => row.id);
const namedRanges = data.timeline ? rowsOf(data.timeline.ranges) : [];

/** @param {number|null|undefined} count */
function formatLaunches(count) {
  return (typeof count === "number" ? atLeast : "") + formatCount(count);
}

/**
 * What a kernel's samples are divided by.
 * @param {Kernel} kernel
 */
function usesOf(kernel) {
  return kernel.draws ?? kernel.launches;
}

/**
 * Draws that an earlier stage counts are in brackets.
 * @param {Kernel} kernel
 */
function launchCell(kernel) {
  if (typeof kernel.launches !== "number") return unknown();
  if (kernel.launches || !kernel.draws) return formatLaunches(kernel.launches);
  const cell = el("span.muted", `(${formatLaunches(kernel.draws)})`);
  cell.title = "These draws are counted under their first stage.";
  return cell;
}

/**
 * @param {number} id
 * @param {{first: number, last: number}} range
 */
function launchesIn(id, { first, last }) {
  const bins = launchBins?.get(id)?.filter(({ bin }) => bin >= first && bin <= last) ?? [];
  return bins.reduce((sum, bin) => sum + bin.launches, 0);
}

/**
 * The kinds that were launched in a range, with their launches there.
 * @param {{first: number, last: number}} range
 */
function launchKindsIn(range) {
  return launchKinds
    .map((launch) => ({ ...launch, launches: launchesIn(launch.id, range) }))
    .filter((launch) => launch.launches);
}

/** @param {Launch} launch */
function describeFilling({
  resident_threads: resident,
  capacity_threads: capacity,
  limited_by: limit,
}) {
  if (resident === null || !capacity) return null;
  const causes = new Map([
    ["launch", "the size of the launch"],
    ["local_memory", "local memory"],
    ["barriers", "barriers"],
    ["registers", "registers"],
    ["group_size", "the size of a group"],
  ]);
  return `${formatShare(resident, capacity)}${limit ? `, limited by ${causes.get(limit)}` : ""}`;
}

/**
 * What was launched, and which ranges were open, in one bin.
 * @param {number} bin
 * @param {number} binNs
 */
function describeLaunches(bin, binNs) {
  const range = { first: bin, last: bin };
  const count = launchesIn(ALL_LAUNCHES, range);
  const kinds = launchKindsIn(range).sort((a, b) => b.launches - a.launches);
  const open = namedRanges.filter(
    (row) => row.start_ns < (bin + 1) * binNs && row.end_ns >= bin * binNs,
  );
  const names = [...new Set(open.map((row) => row.name))].slice(0, NAMES_IN_READOUT);
  return [
    count > 0 && atLeast + plural(count, launchNoun),
    ...kinds
      .slice(0, NAMES_IN_READOUT)
      .map((kind) => `${formatLaunches(kind.launches)} × ${kind.name}, ${kind.geometry}`),
    names.length > 0 && `in ${names.join(", ")}`,
  ];
}

/**
 * Nested ranges go into rows, the outermost first.
 * @param {TimeAxis} axis
 */
function rangeTrack(axis) {
  const area = el("div.area");
  /** @type {number[]} */
  const ends = [];
  for (const range of [...namedRanges].sort(
    (a, b) => a.start_ns - b.start_ns || b.end_ns - a.end_ns,
  )) {
    const free = ends.findIndex((end) => end <= range.start_ns);
    const row = free < 0 ? ends.length : free;
    if (row >= RANGE_ROWS) continue;
    ends[row] = range.end_ns;
    const box = axis.place(el("div.range.cut", range.name), range.start_ns, range.end_ns);
    box.style.setProperty("--row", String(row));
    area.append(box);
  }
  area.style.setProperty("--rows", String(ends.length));
  return el("div.ranges", el("div.label", "Ranges"), area);
}

/** @param {TimeAxis} axis */
function showLaunchTracks(axis) {
  const bins = launchBins?.get(ALL_LAUNCHES) ?? [];
  const peak = largest(bins, (bin) => bin.launches);
  const width = 1 / axis.binCount;
  const bars = bins.map(({ bin, launches }) => {
    const height = Math.max(launches / peak, 0.1);
    return `M${(bin - axis.firstBin) * width} 1v${-height}h${width}v${height}z`;
  });
  const label = el(
    "div.label",
    el("div", launchHeading),
    el("div.muted", `peak ${formatLaunches(peak)}`),
  );
  if (bins.length)
    byId("tracks").append(
      el("div.launches", label, el("div.area", drawing([{ d: bars.join("") }]))),
    );
  if (namedRanges.length) byId("tracks").append(rangeTrack(axis));
}

class LaunchTable {
  /** @param {(kernel: string) => void} onChoose */
  constructor(onChoose) {
    this.onChoose = onChoose;
    byId("launches").hidden = !data.launchCount;
    this.setRange(null);
  }

  /** @param {Launch} launch */
  row(launch) {
    const key = kernelKey(launch.kernel);
    return el(
      "tr",
      el(
        "td.name",
        key ? linkButton(() => this.onChoose(key), launch.name) : launch.name,
        launch.kernel === null && el("span.muted", " (no samples)"),
      ),
      el("td.number", formatLaunches(launch.launches)),
      el("td.tight", launch.geometry),
      el("td.number", formatCount(launch.local_memory_bytes)),
      el("td", describeFilling(launch) ?? unknown()),
    );
  }

  /** @param {?BinRange} range */
  setRange(range) {
    const kinds = (range ? launchKindsIn(range) : launchKinds).slice(0, LAUNCHES_LISTED);
    const count = range ? launchesIn(ALL_LAUNCHES, range) : data.launchCount;
    const rest = kinds.reduce((left, launch) => left - launch.launches, count);
    const body = el("tbody", ...kinds.map((launch) => this.row(launch)));
    const headings = [el("th", "Kernel"), el("th.number", launchHeading), el("th", "Geometry")];
    headings.push(el("th.number", "Local bytes"), el("th", "Fills at most"));
    fill(
      byId("launch-scope"),
      `${atLeast}${plural(count, launchNoun)} `,
      el("span.muted", range ? `submitted from ${range.text}` : `in the ${WHOLE}`),
    );
    fill(
      byId("launch-table"),
      el("thead", el("tr", ...headings)),
      body,
      rest > 0 &&
        el(
          "tfoot",
          el(
            "tr",
            el("td", "All others"),
            el("td.number", formatLaunches(rest)),
            el("td"),
            el("td"),
            el("td"),
          ),
        ),
    );
    shareTabStop(body);
  }
}
