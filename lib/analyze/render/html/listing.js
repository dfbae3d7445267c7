/* Turns one kernel's tables into the linked items of the source and assembly lists. */

/**
 * @typedef {object} Listing
 * @property {Item[]} source
 * @property {Item[]} assembly
 * @property {string[]} remarks
 * @property {Map<string, Item>} byName
 * @property {(finding: Finding) => Item|undefined} find
 */

const filePaths = namesOf(data.files);
const functionNames = namesOf(data.functions);
const sourceText = new Map(data.sourceLines.map(([file, line, text]) => [`${file}:${line}`, text]));

/** @param {Position} position */
function positionKey({ file, line }) {
  return `${file}:${line}`;
}

/** @param {Position} position */
function positionName({ file, line }) {
  const path = filePaths.get(file ?? -1) ?? "line";
  return `${path.slice(path.lastIndexOf("/") + 1)}:${line}`;
}

/**
 * @param {Item|undefined} waiter
 * @param {Item|undefined} cause
 * @param {number} stalls
 */
function linkWait(waiter, cause, stalls) {
  if (!waiter || !cause) return;
  waiter.causes ??= new Map();
  waiter.causes.set(cause, (waiter.causes.get(cause) ?? 0) + stalls);
  cause.waiters ??= new Map();
  cause.waiters.set(waiter, (cause.waiters.get(waiter) ?? 0) + stalls);
}

/**
 * Each file that the kernel has code from, hottest first: its lines with code and those near them.
 * @param {Line[]} counted
 * @param {Instruction[]} instructions
 * @param {Map<string, Item>} byPosition Filled with the lines.
 */
function sourceItems(counted, instructions, byPosition) {
  const counts = new Map(counted.map((line) => [positionKey(line), line]));
  const positions = [...counted, ...instructions].filter((row) => row.file !== null && row.line);
  /** @type {Item[]} */
  const items = [];
  for (const [file, rows] of groupBy(positions, (row) => row.file)) {
    const lines = new Set(rows.map((row) => row.line ?? 0));
    for (const centre of [...lines]) {
      for (let line = centre - data.contextLines; line <= centre + data.contextLines; line++) {
        if (line > 0 && sourceText.has(positionKey({ file, line }))) lines.add(line);
      }
    }
    const path = filePaths.get(file ?? -1) ?? "(name left out)";
    const cut = path.lastIndexOf("/") + 1;
    items.push({ text: path.slice(cut), aside: cut ? `in ${path.slice(0, cut)}` : "", counts: {} });
    const sorted = [...lines].sort((a, b) => a - b);
    sorted.forEach((line, index) => {
      const key = positionKey({ file, line });
      const text = sourceText.get(key);
      if (index && line > sorted[index - 1] + 1 && text !== undefined) {
        items.push({ text: "⋯", counts: {} });
      }
      const item = {
        text: text ?? (data.sourceComplete ? "" : "(text left out)"),
        place: String(line),
        name: positionName({ file, line }),
        counts: counts.get(key) ?? {},
        caused: counts.get(key)?.caused,
        related: [],
      };
      byPosition.set(key, item);
      items.push(item);
    });
  }
  return items;
}

/**
 * @param {Instruction} instruction
 * @param {Call[]} calls
 * @param {Wait[]} waits
 */
function instructionRemarks(instruction, calls, waits) {
  const frames = (calls.length ? calls : [instruction]).map((frame) => {
    const name = functionNames.get(frame.function ?? -1);
    return [name && `in ${name}`, frame.line && `at ${positionName(frame)}`]
      .filter(Boolean)
      .join(" ");
  });
  const shared = waits.filter((wait) => wait.candidates > 1);
  const doubts = shared.map(
    (wait) =>
      `Its ${wait.reason} stalls are shared among ${wait.candidates} possible causes, by how often each ran.`,
  );
  return [frames.filter(Boolean).join(", inlined "), ...new Set(doubts)];
}

/**
 * The copies of one access in an unrolled loop add up.
 * @param {Item|undefined} item
 * @param {Cause} cause
 */
function addAccess(item, cause) {
  if (!item) return;
  item.accesses ??= [];
  const same = item.accesses.find(
    (access) => access.start === cause.start && access.operation === cause.operation,
  );
  if (same) {
    same.stalls += cause.stalls;
    same.cure ??= cause.cure;
  } else {
    item.accesses.push({ ...cause });
  }
  item.accesses.sort((a, b) => b.stalls - a.stalls);
}

/**
 * Put a heading before each loop, and give its instructions their depth.
 * @param {Item[]} assembly
 * @param {Loop[]} loops
 * @param {Map<string, Item>} byPosition
 * @param {number} wholeSamples
 */
function withLoops(assembly, loops, byPosition, wholeSamples) {
  const waiting = loops.sort((a, b) => b.start_offset - a.start_offset);
  /** @type {Loop[]} */
  let open = [];
  return assembly.flatMap((item) => {
    const offset = Number(item.place);
    /** @type {Item[]} */
    const headings = [];
    for (let loop; (loop = waiting.at(-1)) && loop.start_offset <= offset; waiting.pop()) {
      const share = formatShare(loop.samples, wholeSamples);
      const extent = `${formatOffset(loop.start_offset)} to ${formatOffset(loop.end_offset)}`;
      const line = byPosition.get(positionKey(loop));
      if (line) line.aside = `${line.aside ? `${line.aside},` : "loop"} ${share}`;
      headings.push({
        text: line ? `Loop at ${line.name}` : "Loop",
        aside: `${extent}, ${share} of the samples${loop.run && `; ${loop.run}`}`,
        counts: {},
      });
      open.push(loop);
    }
    open = open.filter((loop) => !(loop.end_offset < offset));
    item.depth = open.length;
    return [...headings, item];
  });
}

/**
 * Rows can share a name, as do files of one name in two directories.
 * @param {Item[]} items
 */
function indexByName(items) {
  const names = uniqueNames(
    items.filter((item) => item.place),
    (item) => item.name ?? "",
  );
  for (const [item, name] of names) item.name = name;
  return new Map([...names].map(([item, name]) => [name, item]));
}

/**
 * @param {CodeListing} tables
 * @param {number} wholeSamples
 * @returns {Listing}
 */
function codeListing(tables, wholeSamples) {
  const instructions = rowsOf(tables.instructions).sort((a, b) => a.offset - b.offset);
  const waits = rowsOf(tables.waits);
  const waitsAt = groupBy(waits, (wait) => wait.offset);
  const callsAt = wholeGroups(tables.calls, (call) => call.offset);
  /** @type {Map<string, Item>} */
  const byPosition = new Map();
  const source = sourceItems(rowsOf(tables.lines), instructions, byPosition);

  /** @type {Map<number, Item>} */
  const byOffset = new Map();
  /** @type {Item[]} */
  const assembly = [];
  let endOffset = 0;
  for (const instruction of instructions) {
    const { offset, text } = instruction;
    if (!tables.instructions.complete && offset > endOffset && instruction.size_bytes) {
      assembly.push({ text: "⋯", counts: {} });
    }
    endOffset = Math.max(endOffset, offset + (instruction.size_bytes ?? 0));
    const line = byPosition.get(positionKey(instruction));
    const item = {
      text: text?.replace(/\s+/g, " ").trim() ?? describeCounts(instruction),
      place: formatOffset(offset),
      name: formatOffset(offset),
      counts: instruction,
      caused: instruction.caused,
      related: line ? [line] : [],
      remarks: () =>
        instructionRemarks(instruction, callsAt.get(offset) ?? [], waitsAt.get(offset) ?? []),
    };
    if (instruction.misaligned) item.text = "(inside an instruction: is the base address right?)";
    line?.related?.push(item);
    byOffset.set(offset, item);
    assembly.push(item);
  }

  for (const wait of waits) {
    const [waiter, cause] = [byOffset.get(wait.offset), byOffset.get(wait.cause)];
    const [waitingLine, causingLine] = [waiter?.related?.[0], cause?.related?.[0]];
    linkWait(waiter, cause, wait.stalls);
    linkWait(waitingLine, causingLine, wait.stalls);
  }
  for (const cause of rowsOf(tables.causes)) {
    addAccess(byOffset.get(cause.offset), cause);
    addAccess(byOffset.get(cause.offset)?.related?.[0], cause);
  }

  const files = new Set(instructions.map((instruction) => instruction.file));
  const remarks = [...files].map((file) => sourceText.get(positionKey({ file, line: 0 })) ?? "");
  if (!source.length) remarks.push("No source lines are known for this kernel.");
  if (!isWhole(tables)) {
    const kept = plural(instructions.length, "instruction");
    remarks.unshift(`This kernel is too large for the page, which holds its hottest ${kept}.`);
  }
  return {
    source,
    assembly: withLoops(assembly, rowsOf(tables.loops), byPosition, wholeSamples),
    remarks: remarks.filter(Boolean).slice(0, 4),
    byName: indexByName([...source, ...assembly]),
    find: (finding) => byOffset.get(finding.offset) ?? byPosition.get(positionKey(finding)),
  };
}

/**
 * @param {AddressListing} tables
 * @returns {Listing}
 */
function addressListing(tables) {
  const assembly = rowsOf(tables.addresses).map((address) => ({
    place: address.ip ?? "unknown",
    name: address.ip ?? "unknown",
    counts: address,
    // Worked out only for the rows that come into view.
    get text() {
      const fit = address.ambiguous && "ambiguous: fits several pieces of code";
      return [address.origin, describeCounts(address), fit].filter(Boolean).join(" · ");
    },
  }));
  const scope = isWhole(tables) ? "" : `The hottest ${formatCount(assembly.length)} of `;
  const remarks = [`${scope}${plural(tables.count, "address")}, most samples first.`];
  /** @param {Finding} finding */
  const find = ({ ip }) => assembly.find((item) => item.place === ip && !item.counts.ambiguous);
  return { source: [], assembly, remarks, byName: indexByName(assembly), find };
}

/** @param {CodeListing|AddressListing} tables */
function isWhole(tables) {
  if ("addresses" in tables) return tables.addresses.rows.length === tables.count;
  return [
    tables.loops,
    tables.lines,
    tables.waits,
    tables.causes,
    tables.calls,
    tables.instructions,
  ].every((table) => table.complete);
}

/** @param {Kernel} kernel */
function tablesOf(kernel) {
  return data.listings.find((listing) => listing.kernel === kernel.id);
}

/**
 * @param {Kernel} kernel
 * @returns {Listing}
 */
function listingOf(kernel) {
  const tables = tablesOf(kernel);
  if (tables)
    return "addresses" in tables ? addressListing(tables) : codeListing(tables, samplesOf(kernel));
  const remarks = ["This kernel's code is left out, to keep the page small. --kernel selects it."];
  return { source: [], assembly: [], remarks, byName: new Map(), find: () => undefined };
}

/**
 * The name of the row that a finding is about. It is empty for one about a whole kernel.
 * @param {Finding} finding
 */
function findingRow(finding) {
  const kernel = kernelsById.get(finding.kernel);
  return (kernel && listingOf(kernel).find(finding)?.name) ?? finding.ip ?? "";
}
