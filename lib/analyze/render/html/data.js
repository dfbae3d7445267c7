/* The data that the C files beside this one write into the report. Null means unknown. */

/**
 * @typedef {"active"|"sbid"|"send"|"dist_acc"|"pipestall"|"sync"|"control"|"inst_fetch"|"ps_dep"|
 *   "other"} Reason
 * @typedef {{[key in Reason|"samples"]?: number|null}} Counts
 * @typedef {{id: number, name: string}} Named
 * @typedef {{id: number, name: string, device_name: ?string}} Device
 * @typedef {Counts & {records: ?number, traces: number, recordings: number, hosts: number,
 *   streams: number, windows: number, duration_ns: ?number, unknown: number,
 *   ambiguous: number}} Totals
 * @typedef {{id: number, path: string, tool: string, host: ?string, complete: ?number,
 *   exit_status: ?number, started_unix_ms: ?number, duration_ns: ?number, command: ?string}} Trace
 * @typedef {Counts & Device & {driver: ?string, rate_cycles: ?number, failure: ?string,
 *   windows: ?number, engine_resets: ?number, full_resets: ?number,
 *   hangs: ?number,
 *   slices_enabled_mask: ?string, max_eus: ?number, xe_cores: ?number, eus: ?number,
 *   threads: ?number}} Stream
 * @typedef {{stream: number, slice: number, slice_enabled: number, subslices_enabled_mask: string,
 *   subslice: number, enabled: number, eus_enabled_mask: string, samples: ?number,
 *   overflows: ?number}} XeCore
 * @typedef {Counts & {id: number, name: ?string, launches?: ?number, draws?: ?number,
 *   launch_samples?: ?number}} Kernel It also has a member for each of the data's quantities.
 * @typedef {{kernel: number, offset: number, file: number, line: number, ip: ?string,
 *   statement: string, explanation: string, evidence: string, scope: string, summary: string,
 *   cure: string}} Finding -1 is unknown.
 * @typedef {{file: ?number, line: ?number}} Position
 * @typedef {Counts & Position & {offset: number, size_bytes: ?number, text: ?string,
 *   function: ?number, misaligned: ?number, caused: number}} Instruction
 * @typedef {Counts & {file: number, line: number, caused?: number}} Line
 * @typedef {{offset: number, reason: Reason, cause: number, stalls: number,
 *   candidates: number}} Wait
 * @typedef {Position & {offset: number, depth: number, function: ?number}} Call
 * @typedef {Position & {start_offset: number, end_offset: number, depth: number,
 *   samples: number, run: string}} Loop
 * @typedef {{offset: number, class: string, stalls: number, operation: string, expression: string,
 *   start: ?number, access: string, cure: ?string}} Cause
 * @typedef {{offset: ?number, loop: ?string, text: string, details: string}} Summary
 * @typedef {{kernel: number, sites: string[], siteCount: number, work: string,
 *   summaries: Summary[],
 *   loops: Table<Loop>, lines: Table<Line>, waits: Table<Wait>, causes: Table<Cause>,
 *   calls: Table<Call>, instructions: Table<Instruction>}} CodeListing
 * @typedef {{id: number, kernel: ?number, name: string, geometry: string,
 *   local_memory_bytes: ?number, launches: number, resident_threads: ?number,
 *   capacity_threads: ?number, limited_by: ?string}} Launch
 * @typedef {{name: string, start_ns: number, end_ns: number}} NamedRange
 * @typedef {{parent: ?number, name: string, kind: "root"|"cpu"|"kernel"|"code"|"reason",
 *   kernel: ?number, samples: number, estimated: boolean}} FrameRow
 * @typedef {Counts & {ip: ?string, ambiguous: number, origin: ?string}} Address
 * @typedef {{kernel: number, count: number, addresses: Table<Address>}} AddressListing
 * @typedef {{track: number, kind: string, start_ns: number, end_ns: ?number, count: number}} Span
 * @typedef {{track: number, start_ns: number, end_ns: number, mhz: number,
 *   throttle: ?string}} Frequency
 * @typedef {Counts & {track: number, bin: number}} Bin
 */
/**
 * @typedef {object} Timeline
 * @property {number} startNs
 * @property {number} endNs
 * @property {number} binNs Bin n starts at n * binNs.
 * @property {boolean} kernelsShareRows Whether the least sampled kernels have no bins.
 * @property {number} trackCount
 * @property {Table<Device & {track: number}>} tracks
 * @property {Table<Bin>} counts
 * @property {Table<Span>} windows
 * @property {Table<Span>} events
 * @property {Table<Frequency>} frequency
 * @property {Table<{id: number, bin: number, launches: number}>} launches Id 0 is all of them.
 * @property {Table<NamedRange>} ranges
 * @property {Table<Counts & {id: number, bin: number}>} kernels
 */
/**
 * @typedef {object} Data
 * @property {string} version
 * @property {{name: Reason, meaning: string}[]} reasons
 * @property {Table<Totals>} totals
 * @property {Table<{name: string, count: number}>} devices
 * @property {Table<{text: string, count: number}>} notes
 * @property {Table<{text: string}>} filters
 * @property {Table<{text: string}>} notices
 * @property {Table<{path: string, error: string}>} unreadable
 * @property {Table<Trace>} traces
 * @property {Table<{name: string, cause: string, start_ns: ?number, end_ns: ?number,
 *   inferred: number}>} windows
 * @property {Table<Stream>} streams
 * @property {Table<XeCore>} xeCores
 * @property {Finding[]} findings
 * @property {{severity: "good"|"note"|"warning", text: string}[]} trust
 * @property {number} kernelCount
 * @property {{name: string, heading: string}[]} quantities
 * @property {Table<Kernel>} kernels
 * @property {Table<Named>} fullNames
 * @property {number} launchCount
 * @property {boolean} launchesAreDraws
 * @property {boolean} launchesMayBeShort
 * @property {number} launchKinds
 * @property {Table<Launch>} launches
 * @property {?Timeline} timeline
 * @property {Table<FrameRow>} flames
 * @property {Table<{kernel: number, class: string, stalls: number}>} classes
 * @property {(CodeListing|AddressListing)[]} listings
 * @property {Table<Named>} files
 * @property {Table<Named>} functions
 * @property {number} contextLines
 * @property {[number, number, string][]} sourceLines File, line, text; line 0 is why it has none.
 * @property {boolean} sourceComplete
 * @property {number} textsCut
 */

/** @type {Data} */
const data = JSON.parse(byId("data").textContent ?? "");

/** @param {Table<Named>} table */
function namesOf(table) {
  return new Map(rowsOf(table).map((row) => [row.id, row.name]));
}

const NO_KERNEL = -1;
const REASONS = data.reasons.map((reason) => reason.name);
const STALLS = REASONS.filter((reason) => reason !== "active");
const totals = rowsOf(data.totals)[0];
const kernels = rowsOf(data.kernels);
const fullNames = namesOf(data.fullNames);

/** @param {Counts} counts */
function samplesOf(counts) {
  return counts.samples ?? 0;
}

/**
 * @param {Iterable<Counts>} items
 * @param {Counts} [start]
 * @param {1|-1} [sign]
 * @returns {Counts}
 */
function sumCounts(items, start = {}, sign = 1) {
  /** @type {Counts} */
  const sum = {};
  const keys = [...REASONS, /** @type {const} */ ("samples")];
  for (const key of keys) sum[key] = start[key] ?? 0;
  for (const item of items) {
    for (const key of keys) sum[key] = (sum[key] ?? 0) + sign * (item[key] ?? 0);
  }
  return sum;
}

/**
 * The stalls that occur, most frequent first.
 * @param {Counts} counts
 */
function rankedStalls(counts) {
  return STALLS.filter((stall) => counts[stall]).sort(
    (a, b) => (counts[b] ?? 0) - (counts[a] ?? 0),
  );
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

/** @param {Kernel} kernel */
function kernelName(kernel) {
  if (kernel.name !== null) return kernel.name;
  if (!totals.ambiguous) return "Unknown code";
  return totals.unknown ? "Unknown code and ambiguous code" : "Ambiguous code";
}

const kernelKeys = uniqueNames(kernels, kernelName);
const kernelsById = new Map(kernels.map((kernel) => [kernel.id, kernel]));
const kernelsByKey = new Map([...kernelKeys].map(([kernel, key]) => [key, kernel]));

/**
 * Empty for a kernel that the page does not hold.
 * @param {?number} id
 */
function kernelKey(id) {
  const kernel = kernelsById.get(id ?? NaN);
  return (kernel && kernelKeys.get(kernel)) ?? "";
}

/** What all the samples on the page are, as in "in the whole run". */
const WHOLE = data.filters.rows.length ? "filtered run" : "whole run";
