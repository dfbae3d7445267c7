/* Reading the timeline and selecting a range on it, by pointer or by keyboard. */

/** @typedef {{first: number, last: number, text: string, counts: Counts}} BinRange */

class RangeSelector {
  /**
   * @param {View} view
   * @param {TimeAxis} axis
   * @param {Track[]} tracks The first holds all samples.
   * @param {(range: ?BinRange) => void} onChange
   */
  constructor(view, axis, tracks, onChange) {
    this.view = view;
    this.axis = axis;
    this.tracks = tracks;
    this.onChange = onChange;
    this.plot = byId("plot");
    this.cursor = axis.firstBin;
    this.trackIndex = 0;
    /** @type {?number} Where the selection that is being made began. */
    this.anchor = null;

    this.plot.addEventListener("pointerdown", (event) => this.press(event));
    this.plot.addEventListener("pointermove", (event) => this.drag(event));
    this.plot.addEventListener("lostpointercapture", () => (this.anchor = null));
    this.plot.addEventListener("pointerleave", () => this.rest());
    this.plot.addEventListener("blur", () => this.rest());
    this.plot.addEventListener("keydown", (event) => this.key(event));
    byId("whole-run").addEventListener("click", () => {
      this.clear();
      this.plot.focus({ preventScroll: true });
    });
    this.rest();
    view.watch(["from", "to"], () => this.show());
  }

  /** @param {PointerEvent} event */
  point(event) {
    const box = this.plot.getBoundingClientRect();
    const fraction = (event.clientX - box.left) / box.width;
    const passed = this.tracks.filter(
      (track) => (track.element?.getBoundingClientRect().top ?? 0) <= event.clientY,
    );
    this.moveTo(this.axis.firstBin + Math.floor(fraction * this.axis.binCount), passed.length - 1);
  }

  /** @param {PointerEvent} event */
  press(event) {
    if (event.button !== 0) return;
    this.plot.setPointerCapture(event.pointerId);
    this.point(event);
    this.clear();
    this.anchor = this.cursor;
  }

  /** @param {PointerEvent} event */
  drag(event) {
    const before = this.cursor;
    this.point(event);
    if (this.plot.hasPointerCapture(event.pointerId) && this.cursor !== before) this.extend();
  }

  /** @param {KeyboardEvent} event */
  key(event) {
    /** @type {Record<string, [number, number]|undefined>} */
    const moves = {
      ArrowLeft: [-1, 0],
      ArrowRight: [1, 0],
      PageUp: [-10, 0],
      PageDown: [10, 0],
      Home: [-this.axis.binCount, 0],
      End: [this.axis.binCount, 0],
      ArrowUp: [0, -1],
      ArrowDown: [0, 1],
    };
    const move = moves[event.key];
    if (event.key === "Escape") this.clear();
    if (!move || !isPlain(event)) return;
    event.preventDefault();
    this.anchor = event.shiftKey ? (this.anchor ?? this.cursor) : null;
    this.moveTo(this.cursor + move[0], this.trackIndex + move[1]);
    if (event.shiftKey) this.extend();
  }

  /**
   * @param {number} bin
   * @param {number} trackIndex
   */
  moveTo(bin, trackIndex) {
    this.cursor = this.axis.clamp(bin);
    this.trackIndex = Math.min(this.tracks.length - 1, Math.max(0, trackIndex));
    const track = this.tracks[this.trackIndex];
    const startNs = this.cursor * this.axis.binNs;
    const endNs = startNs + this.axis.binNs;
    this.axis.place(byId("cursor"), startNs, endNs).hidden = false;

    /** @param {Span|Frequency} span */
    const isHere = (span) => span.start_ns < endNs && (span.end_ns ?? Infinity) >= startNs;
    const counts = track.bins.find((row) => row.bin === this.cursor) ?? {};
    const reading = track.readings.filter(isHere).pop();
    const parts = [
      this.tracks.length > 1 && track.name,
      formatTime(startNs),
      plural(samplesOf(counts), "sample"),
      describeCounts(counts),
      reading && `${reading.mhz} MHz`,
      reading?.throttle && `throttled: ${reading.throttle}`,
      ...track.spans.filter(isHere).map(({ kind, count, start_ns, end_ns }) => {
        const end = end_ns === null ? "the end" : formatTime(end_ns);
        return `${kind}${count > 1 ? ` × ${count}` : ""} from ${formatTime(start_ns)} to ${end}`;
      }),
      ...describeLaunches(this.cursor, this.axis.binNs),
    ];
    fill(byId("readout"), parts.filter(Boolean).join(" · "));
  }

  rest() {
    byId("cursor").hidden = true;
    fill(
      byId("readout"),
      "Drag, or use Shift and the arrow keys, to select a time range",
      this.tracks.length > 1 ? " in all streams at once. " : ". ",
      "Times are when samples arrived",
      totals.recordings > 1 ? ", from the start of each run." : ".",
    );
  }

  extend() {
    const first = Math.min(this.anchor ?? this.cursor, this.cursor);
    const last = Math.max(this.anchor ?? this.cursor, this.cursor);
    const seconds = (/** @type {number} */ bin) => String((bin * this.axis.binNs) / 1e9);
    this.view.set({ from: seconds(first), to: seconds(last + 1), at: "timeline" });
  }

  clear() {
    this.anchor = null;
    this.view.set({ from: "", to: "" });
  }

  show() {
    const [first, end] = ["from", "to"].map((key) =>
      Math.round((1e9 * parseFloat(this.view.get(key))) / this.axis.binNs),
    );
    const isSelected = first < end;
    const [startNs, endNs] = [first * this.axis.binNs, end * this.axis.binNs];
    byId("selection").hidden = !isSelected;
    if (!isSelected) return this.onChange(null);
    this.axis.place(byId("selection"), startNs, endNs);
    const counts = sumCounts(this.tracks[0].bins.filter(({ bin }) => bin >= first && bin < end));
    const streams = this.tracks.length > 1 ? `, ${this.tracks[0].name.toLowerCase()}` : "";
    this.onChange({
      first,
      last: end - 1,
      counts,
      text: `${formatTime(startNs)} to ${formatTime(endNs)}${streams}`,
    });
  }
}

/**
 * @param {View} view
 * @param {(range: ?BinRange) => void} onSelect
 */
function showTimeline(view, onSelect) {
  if (!data.timeline) {
    byId("chart").replaceWith(el("p.muted", "This input has no times, so there is no timeline."));
    return;
  }
  const axis = new TimeAxis(data.timeline);
  const tracks = tracksOf(data.timeline);
  showTracks(axis, tracks);
  showLaunchTracks(axis);
  new RangeSelector(view, axis, tracks, onSelect);
}
