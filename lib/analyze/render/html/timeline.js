/* The tracks of the timeline: counts stacked by reason, shaded windows, and frequency. */

const ALL_TRACKS = 0;

/** Positions along the timeline. Bins are numbered from time 0, so the first need not be 0. */
class TimeAxis {
  /** @param {Timeline} timeline */
  constructor(timeline) {
    this.binNs = timeline.binNs;
    this.firstBin = Math.floor(timeline.startNs / this.binNs);
    this.lastBin = Math.max(this.firstBin, Math.ceil(timeline.endNs / this.binNs) - 1);
    this.binCount = this.lastBin - this.firstBin + 1;
    this.startNs = this.firstBin * this.binNs;
    this.endNs = (this.lastBin + 1) * this.binNs;
  }

  /**
   * From 0 to 1.
   * @param {number} ns
   */
  fraction(ns) {
    return Math.min(1, Math.max(0, (ns - this.startNs) / (this.endNs - this.startNs)));
  }

  /** @param {number} bin */
  clamp(bin) {
    return Math.min(this.lastBin, Math.max(this.firstBin, bin));
  }

  /**
   * @param {HTMLElement} element
   * @param {number} startNs
   * @param {number} endNs
   */
  place(element, startNs, endNs) {
    element.style.left = `min(${100 * this.fraction(startNs)}%, 100% - 4px)`;
    element.style.width = `${100 * (this.fraction(endNs) - this.fraction(startNs))}%`;
    return element;
  }

  /** Labels at round times. */
  ticks() {
    const rough = (this.endNs - this.startNs) / 10;
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
    const first = Math.ceil(this.startNs / step);
    const times = Array.from({ length: 11 }, (_, index) => (first + index) * step);
    return times
      .filter((ns) => this.fraction(ns) < 0.96)
      .map((ns) => {
        const tick = el("span", formatTime(ns));
        tick.style.left = `${100 * this.fraction(ns)}%`;
        return tick;
      });
  }
}

/**
 * Paths in a square of side 1, stretched over the area of a track.
 * @param {Record<string, string>[]} paths Their attributes.
 */
function drawing(paths) {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.setAttribute("viewBox", "0 0 1 1");
  svg.setAttribute("preserveAspectRatio", "none");
  svg.setAttribute("aria-hidden", "true");
  for (const attributes of paths) {
    const path = svg.appendChild(document.createElementNS(namespace, "path"));
    for (const [name, value] of Object.entries(attributes)) path.setAttribute(name, value);
  }
  return svg;
}

/**
 * @param {TimeAxis} axis
 * @param {Bin[]} bins
 * @param {number} fullScale
 */
function stackedCounts(axis, bins, fullScale) {
  const tops = bins.map(() => 1);
  const width = 1 / axis.binCount;
  const paths = [...STALLS, /** @type {const} */ ("active")].map((reason) => {
    const boxes = bins.map((bin, index) => {
      const height = (bin[reason] ?? 0) / fullScale;
      tops[index] -= height;
      const left = (bin.bin - axis.firstBin) * width;
      return height ? `M${left} ${tops[index]}h${width}v${height}h${-width}z` : "";
    });
    return { d: boxes.join(""), fill: `var(--${reason})`, "shape-rendering": "crispEdges" };
  });
  return drawing(paths);
}

/** @param {Span} span */
function shadeKind(span) {
  return ["reset", "pause", "hang"].includes(span.kind) ? span.kind : "drop";
}

/**
 * @param {TimeAxis} axis
 * @param {Frequency[]} readings
 */
function frequencyTrack(axis, readings) {
  const highest = largest(readings, (reading) => reading.mhz);
  const lowest = highest - largest(readings, (reading) => highest - reading.mhz);
  let line = "";
  let throttled = "";
  for (const reading of readings) {
    const y = 0.9 - (0.8 * reading.mhz) / (highest || 1);
    const step = `${axis.fraction(reading.start_ns)} ${y}H${axis.fraction(reading.end_ns)}`;
    line += (line ? "L" : "M") + step;
    if (reading.throttle) throttled += `M${step}`;
  }
  return el(
    "div.frequency",
    el("div.label.muted.cut", lowest < highest ? `${lowest}–${highest} MHz` : `${highest} MHz`),
    el("div.area", drawing([{ d: line }, { d: throttled, class: "throttled" }])),
  );
}

/**
 * @typedef {object} Track
 * @property {string} name
 * @property {string} model
 * @property {Bin[]} bins
 * @property {Span[]} spans
 * @property {Frequency[]} readings
 * @property {HTMLElement} [element]
 */

/**
 * All streams together, if there are several, and then each that the page holds.
 * @param {Timeline} timeline
 * @returns {Track[]}
 */
function tracksOf(timeline) {
  const bins = wholeGroups(timeline.counts, (row) => row.track);
  const spans = groupBy(
    [...rowsOf(timeline.events), ...rowsOf(timeline.windows)],
    (row) => row.track,
  );
  const readings = wholeGroups(timeline.frequency, (row) => row.track);
  /** @type {(track: number, name: string, model: string) => Track} */
  const trackOf = (track, name, model) => ({
    name,
    model,
    bins: bins.get(track) ?? [],
    spans: spans.get(track) ?? [],
    readings: readings.get(track) ?? [],
  });
  const rows = rowsOf(timeline.tracks).filter(
    (row) => timeline.counts.complete || bins.has(row.track),
  );
  const tracks = [...uniqueNames(rows, (row) => row.name)].map(([row, name]) =>
    trackOf(row.track, name, row.device_name ?? ""),
  );
  if (timeline.trackCount === 1) return tracks;
  return [trackOf(ALL_TRACKS, `All ${formatCount(timeline.trackCount)} streams`, ""), ...tracks];
}

/** @param {Track[]} tracks */
function showLegend(tracks) {
  const shades = [...new Set(tracks.flatMap((track) => track.spans.map(shadeKind)))].sort();
  const throttled = tracks.some((track) => track.readings.some((reading) => reading.throttle));
  fill(
    byId("legend"),
    ...REASONS.filter((reason) => totals[reason]).map((reason) => el("li", reasonLabel(reason))),
    ...shades.map((kind) => el("li", el(`span.swatch.shade.${kind}`), kind)),
    throttled && el("li", el("span.throttled", "▬ "), "throttled"),
  );
}

/**
 * @param {TimeAxis} axis
 * @param {Track[]} tracks
 */
function showTracks(axis, tracks) {
  const peakOf = (/** @type {Track} */ track) => largest(track.bins, samplesOf);
  // The streams share one scale, so that an idle one looks idle.
  const sharedPeak = largest(tracks.slice(1), peakOf);
  tracks.forEach((track, index) => {
    const peak = index ? sharedPeak : peakOf(track);
    const shades = track.spans.map((span) =>
      axis.place(el(`div.shade.${shadeKind(span)}`), span.start_ns, span.end_ns ?? axis.endNs),
    );
    const label = el(
      "div.label",
      el("div.name", track.name),
      titled(el("div.cut.muted", track.model), track.model),
      !index && el("div.muted", `peak ${formatCount(peak)} per ${formatTime(axis.binNs)}`),
    );
    const area = el("div.area", stackedCounts(axis, track.bins, peak || 1), ...shades);
    track.element = byId("tracks").appendChild(el("div.track", label, area));
    if (track.readings.length) byId("tracks").append(frequencyTrack(axis, track.readings));
  });
  fill(byId("axis"), ...axis.ticks());
  showLegend(tracks);
}
