/* The streams, the topology of the chosen one, and the input files. */

const MAX_EUS_PER_CORE = 64;

/**
 * @param {XeCore} core
 * @param {Stream} stream
 */
function coreBox(core, stream) {
  const mask = /^0x[0-9a-f]+$/i.test(core.eus_enabled_mask) ? BigInt(core.eus_enabled_mask) : 0n;
  const eus = Array.from({ length: Math.min(stream.max_eus ?? 0, MAX_EUS_PER_CORE) }, (_, eu) =>
    el((mask >> BigInt(eu)) & 1n ? "span.eu" : "span.eu.off"),
  );
  const box = el(
    core.enabled ? "div.core" : "div.core.off",
    el("div.eus", ...eus),
    !core.enabled && el("div", "off"),
    core.samples !== null && el("div", formatShare(core.samples, samplesOf(stream))),
    !!core.overflows && el("div.warning", `! ${formatCount(core.overflows)}`),
  );
  const facts = [
    core.enabled ? `EU mask ${core.eus_enabled_mask}` : "fused off",
    core.samples !== null && plural(core.samples, "sample"),
    core.overflows !== null && plural(core.overflows, "overflow"),
  ];
  box.setAttribute("role", "img");
  return titled(box, `Xe-core ${core.subslice}: ${facts.filter(Boolean).join(", ")}`);
}

/**
 * @param {Stream} stream
 * @param {XeCore[]|undefined} cores
 */
function showTopology(stream, cores) {
  if (!cores) {
    const why = stream.slices_enabled_mask === null ? "is unknown" : "is left out of this page";
    fill(byId("topology"), el("p.muted", `The topology of this stream ${why}.`));
    return;
  }
  const slices = [...groupBy(cores, (core) => core.slice)].map(([slice, members]) => {
    const { slice_enabled: enabled, subslices_enabled_mask: mask } = members[0];
    return el(
      enabled ? "div.slice" : "div.slice.off",
      el("div.muted", `Slice ${slice} · ${enabled ? mask : "fused off"}`),
      el("div.cores", ...members.map((core) => coreBox(core, stream))),
    );
  });
  const counted = cores.some((core) => core.samples !== null);
  const caption =
    `Slice mask ${stream.slices_enabled_mask}. Each box is an Xe-core and each square an EU; ` +
    `hollow ones are fused off.${counted ? " Beneath: share of samples and (!) overflows." : ""}`;
  fill(
    byId("topology"),
    el("p", el("b", `${stream.name} `), el("span.muted", caption)),
    el("div.slices", ...slices),
  );
}

/** @param {View} view */
function showStreams(view) {
  const streams = rowsOf(data.streams).sort((a, b) => a.id - b.id);
  const cores = wholeGroups(data.xeCores, (core) => core.stream);
  const most = largest(streams, samplesOf);
  /** @type {[string, (stream: Stream) => ?number|undefined][]} */
  const numbers = [
    ["Drop windows", (stream) => stream.windows],
    ["Engine resets", (stream) => stream.engine_resets],
    ["Full resets", (stream) => stream.full_resets],
    ["Hangs", (stream) => stream.hangs],
    ["Rate (cycles)", (stream) => stream.rate_cycles],
    ["Xe-cores", (stream) => stream.xe_cores],
    ["EUs", (stream) => stream.eus],
    ["Thread limit", (stream) => stream.threads],
  ];
  const names = uniqueNames(streams, (stream) => stream.name);
  const rows = [...names].map(([stream, name]) => {
    const row = el(
      "tr.choice",
      el(
        "td.name",
        el("button.link", name),
        el("div.muted", stream.device_name ?? "unknown GPU"),
        stream.failure && el("div.warning", stream.failure),
      ),
      el("td", stream.driver ?? unknown()),
      el("td.number", formatCount(samplesOf(stream))),
      el("td.wide", heatBar(stream, most)),
      ...numbers.map(([, value]) => el("td.number", formatCount(value(stream)))),
    );
    row.dataset.key = name;
    row.addEventListener("click", () => view.set({ stream: name, at: "hardware" }));
    return row;
  });
  const headings = [el("th", "Stream"), el("th", "Driver"), el("th.number", "Samples")];
  headings.push(el("th", "By reason"), ...numbers.map(([heading]) => el("th.number", heading)));
  const body = el("tbody", ...rows);
  fill(byId("stream-table"), el("thead", el("tr", ...headings)), body);
  view.watch(["stream"], () => {
    const stream =
      streams.find((stream) => names.get(stream) === view.get("stream")) ?? streams.at(0);
    if (!stream) return;
    markCurrent(body, names.get(stream) ?? "");
    showTopology(stream, cores.get(stream.id));
  });
}

function showInputs() {
  const rows = rowsOf(data.traces).map((trace) => [
    el("span", trace.path, trace.complete === 0 && el("span.warning", " (damaged or cut short)")),
    trace.tool,
    trace.host,
    formatTime(trace.duration_ns),
    trace.command,
    trace.exit_status?.toString(),
  ]);
  const headings = ["File", "Tool", "Host", "Duration", "Command", "Exit status"];
  fill(byId("inputs"), foldedTable(plural(totals.traces, "input file"), headings, rows));
}
