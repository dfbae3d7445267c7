/* The data that the C files beside this one write into the page. Null means unknown. */

/**
 * @template Row
 * @typedef {{columns: string[], rows: unknown[][], complete: boolean, row?: Row}} Table
 */
/**
 * @typedef {"active"|"sbid"|"send"|"dist_acc"|"pipestall"|"sync"|"control"|"inst_fetch"|"ps_dep"|
 *   "other"} Reason
 * @typedef {{[key in Reason|"samples"]?: number|null}} Counts
 * @typedef {{id: number, name: string}} Named
 * @typedef {{host: ?string, device_name: ?string, pci_address: ?string, gt: ?number}} Device
 * @typedef {Counts & {records: ?number, traces: number, recordings: number, hosts: number,
 *   streams: number, windows: number, duration_ns: ?number}} Totals
 * @typedef {{id: number, path: string, tool: string, host: ?string, complete: ?number,
 *   exit_status: ?number, started_unix_ms: ?number, duration_ns: ?number, command: ?string}} Trace
 * @typedef {Counts & Device & {id: number, driver: ?string, rate_cycles: ?number, failure: ?string,
 *   windows: ?number, engine_resets: ?number, full_resets: ?number,
 *   hangs: ?number,
 *   slices_enabled_mask: ?string, max_eus: ?number, xe_cores: ?number, eus: ?number,
 *   threads: ?number}} Stream
 * @typedef {{stream: number, slice: number, slice_enabled: number, subslices_enabled_mask: string,
 *   subslice: number, enabled: number, eus_enabled_mask: string, samples: ?number,
 *   overflows: ?number}} XeCore
 * @typedef {Counts & {id: number, name: ?string, simd_width?: ?number, registers?: ?number,
 *   spill_bytes?: ?number, local_memory_bytes?: ?number, threads_per_eu?: ?number,
 *   max_threads_per_eu?: ?number}} Kernel
 * @typedef {{kernel: number, offset: number, file: number, line: number}} Place -1 where unknown
 * @typedef {{file: ?number, line: ?number}} Position
 * @typedef {Counts & Position & {offset: number, size_bytes: ?number, text: ?string,
 *   function: ?number, misaligned: ?number, caused: number}} Instruction
 * @typedef {Counts & {file: number, line: number, caused?: number}} Line
 * @typedef {{offset: number, reason: Reason, cause: number, stalls: number,
 *   candidates: number}} Wait
 * @typedef {Position & {offset: number, depth: number, function: ?number}} Call
 * @typedef {{kernel: number, lines: Table<Line>, waits: Table<Wait>, calls: Table<Call>,
 *   instructions: Table<Instruction>}} CodeListing
 * @typedef {Counts & {ip: ?string, ambiguous: number, origin: ?string}} Address
 * @typedef {{kernel: number, count: number, addresses: Table<Address>}} AddressListing
 * @typedef {{lane: number, kind: string, start_ns: number, end_ns: ?number, count: number}} Span
 * @typedef {{lane: number, start_ns: number, end_ns: number, mhz: number,
 *   throttle: ?string}} Frequency
 * @typedef {Counts & {lane: number, bin: number}} Bin
 */
/**
 * @typedef {object} Timeline
 * @property {number} startNs
 * @property {number} endNs
 * @property {number} binNs Bin n starts at n * binNs.
 * @property {boolean} kernelsShareRows Whether the least sampled kernels have no bins.
 * @property {number} laneCount
 * @property {Table<Device & {lane: number}>} lanes
 * @property {Table<Bin>} counts
 * @property {Table<Span>} windows
 * @property {Table<Span>} events
 * @property {Table<Frequency>} frequency
 * @property {Table<Counts & {id: number, bin: number}>} kernels
 */
/**
 * @typedef {object} Data
 * @property {string} version
 * @property {{name: Reason, meaning: string, cure: string}[]} reasons
 * @property {Table<Totals>} totals
 * @property {Table<{name: string, count: number}>} devices
 * @property {Table<{text: string, count: number}>} notes
 * @property {Table<{text: string}>} filters
 * @property {Table<{text: string}>} notices
 * @property {Table<{path: string, error: string}>} unreadable
 * @property {Table<Trace>} traces
 * @property {Table<Device & {cause: string, start_ns: ?number, end_ns: ?number,
 *   inferred: number}>} windows
 * @property {Table<Stream>} streams
 * @property {Table<XeCore>} xeCores
 * @property {(Place & {statement: string, evidence: string, cure: string})[]} findings
 * @property {{severity: "good"|"note"|"warning", text: string}[]} trust
 * @property {number} kernelCount
 * @property {Table<Kernel>} kernels
 * @property {Table<Named>} fullNames
 * @property {?Timeline} timeline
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

/**
 * @template Row
 * @param {Table<Row>} table
 * @returns {Row[]}
 */
function rowsOf(table) {
  return table.rows.map((values) => {
    /** @type {Record<string, unknown>} */
    const row = {};
    table.columns.forEach((column, index) => (row[column] = values[index]));
    return /** @type {Row} */ (row);
  });
}

/**
 * @template Item, Key
 * @param {Iterable<Item>} items
 * @param {(item: Item) => Key} keyOf
 */
function groupBy(items, keyOf) {
  /** @type {Map<Key, Item[]>} */
  const groups = new Map();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return groups;
}

/**
 * The groups of a table that is sorted by their key, without one that its end may have cut.
 * @template Row, Key
 * @param {Table<Row>} table
 * @param {(row: Row) => Key} keyOf
 */
function wholeGroups(table, keyOf) {
  const rows = rowsOf(table);
  const groups = groupBy(rows, keyOf);
  if (!table.complete && rows.length) groups.delete(keyOf(rows[rows.length - 1]));
  return groups;
}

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
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => number} valueOf
 */
function largest(items, valueOf) {
  return items.reduce((most, item) => Math.max(most, valueOf(item)), 0);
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

/** @param {Kernel} kernel */
function kernelName(kernel) {
  return kernel.name ?? "Addresses without a kernel";
}

/** @param {Device} device */
function deviceName(device) {
  const host = totals.hosts > 1 && device.host;
  return [host, device.device_name ?? "Unknown GPU"].filter(Boolean).join(" ");
}

/** @param {Device} device */
function deviceAddress(device) {
  return [device.pci_address, device.gt !== null && `GT ${device.gt}`].filter(Boolean).join(" ");
}
