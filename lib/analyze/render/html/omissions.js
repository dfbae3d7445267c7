/* What the page does not hold, in sentences. */

/**
 * @param {number} shown
 * @param {number} count
 * @param {string} things
 */
function someOf(shown, count, things) {
  return shown < count && `${formatCount(count - shown)} of ${formatCount(count)} ${things}.`;
}

/** @param {Timeline} timeline */
function timelineOmissions(timeline) {
  const tracks = tracksOf(timeline).length - (timeline.trackCount > 1 ? 1 : 0);
  const timed = wholeGroups(timeline.kernels, (row) => row.id).size;
  const drawn = [timeline.windows, timeline.events, timeline.frequency];
  const untimed = samplesOf(totals) - samplesOf(sumCounts(tracksOf(timeline)[0].bins));
  return [
    someOf(
      tracks,
      timeline.trackCount,
      "streams have no track of their own, but count in the first",
    ),
    (!timeline.kernels.complete || timeline.kernelsShareRows) &&
      someOf(timed, kernels.length, "kernels count as “All others” once a time range is selected"),
    drawn.some((table) => !table.complete) && "Some tracks lack windows, pauses or frequencies.",
    !timeline.launches.complete &&
      "Some launches count as “All others” once a time range is selected.",
    !timeline.ranges.complete && "The shortest ranges.",
    untimed > 0 && `${plural(untimed, "sample")} have no time and are not on the timeline.`,
  ];
}

function codeOmissions() {
  const cut = data.listings.filter((listing) => !isWhole(listing));
  const cutKernels = cut.filter((listing) => listing.kernel !== NO_KERNEL).length;
  return [
    someOf(kernels.length, data.kernelCount, "kernels, the least sampled, count as “All others”"),
    someOf(data.listings.length, kernels.length, "kernels in the table have no code listing"),
    cutKernels > 0 && `The least sampled instructions of ${plural(cutKernels, "large kernel")}.`,
    ...cut.map(
      (listing) =>
        "addresses" in listing &&
        someOf(listing.addresses.rows.length, listing.count, "addresses, the least sampled"),
    ),
    !data.sourceComplete && "The text of the least sampled source lines.",
  ];
}

function showOmissions() {
  const names = [data.fullNames, data.files, data.functions];
  const remarks = [data.notes, data.filters, data.notices, data.unreadable, data.devices];
  const omissions = [
    ...codeOmissions(),
    ...(data.timeline ? timelineOmissions(data.timeline) : []),
    someOf(data.streams.rows.length, totals.streams, "streams are not in the table of streams"),
    someOf(data.traces.rows.length, totals.traces, "inputs are not in the table of files"),
    someOf(data.windows.rows.length, totals.windows, "drop windows are not in their table"),
    someOf(
      data.launches.rows.length,
      data.launchKinds,
      "geometries of launches, those of the least sampled kernels",
    ),
    !data.flames.complete && "The narrowest frames of the flame graph.",
    !data.classes.complete && "The classes of wait of the least sampled kernels.",
    !data.xeCores.complete && "The topology of some streams.",
    names.some((table) => !table.complete) && "Some full kernel names, functions or file names.",
    remarks.some((table) => !table.complete) && "Some of the inputs' notes, notices and errors.",
    data.textsCut > 0 && `The ends of ${plural(data.textsCut, "long text")}, marked with “…”.`,
    samplesOf(totals) > Number.MAX_SAFE_INTEGER && "The last digits of counts above 2⁵³.",
  ].filter(Boolean);

  const advice =
    "The totals include all of it. --kernel narrows the page; --db keeps every number.";
  const items = omissions.map((text) => el("li", text));
  fill(byId("omission-list"), ...items);
  byId("omissions").append(el("p.muted", items.length ? advice : "Nothing."));
  if (items.length) fill(byId("omissions-link"), `Left out (${items.length})`);
}
