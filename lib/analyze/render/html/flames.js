/* The flame graph, from the CPU's stack at the top down to the stall reason. */

const FRAME_HEIGHT_PX = 19;
const NARROWEST_FRAME = 0.001;

/** @typedef {FrameRow & {index: number, depth: number, up?: Frame, children: Frame[]}} Frame */

/** The widest come first, and so does every parent. */
function readFrames() {
  /** @type {Frame[]} */
  const frames = [];
  for (const row of rowsOf(data.flames)) {
    const up = row.parent === null ? undefined : frames[row.parent];
    const frame = { ...row, index: frames.length, depth: up ? up.depth + 1 : 0, up, children: [] };
    up?.children.push(frame);
    frames.push(frame);
  }
  return frames;
}

/**
 * A frame, and then those above it.
 * @param {Frame} frame
 */
function lineage(frame) {
  const frames = [frame];
  for (let up = frame.up; up; up = up.up) frames.push(up);
  return frames;
}

class FlameGraph {
  /**
   * @param {View} view
   * @param {(kernel: string, row: string) => void} onOpen
   */
  constructor(view, onOpen) {
    this.view = view;
    this.onOpen = onOpen;
    this.element = byId("flame-graph");
    this.frames = readFrames();
    this.root = this.frames[0];
    this.zoomed = this.current = this.root;
    /** @type {Map<Frame, HTMLElement>} */
    this.boxes = new Map();
    this.element.addEventListener("keydown", (event) => this.key(event));
    this.element.addEventListener("pointerleave", () => this.describe(this.current));
    byId("flame-reset").addEventListener("click", () => {
      this.zoom(this.root);
      this.element.focus({ preventScroll: true });
    });
    bindSearch(view, "find", "flame-search", "flames");
    view.watch(["zoom", "find"], () => this.render());
  }

  /** @param {Frame} frame */
  zoom(frame) {
    this.view.go({ zoom: frame.up ? String(frame.index) : "", at: "flames" });
  }

  /** @param {KeyboardEvent} event */
  key(event) {
    const { current } = this;
    const row = [...this.boxes.keys()].filter((frame) => frame.depth === current.depth);
    /** @type {Record<string, (() => void)|undefined>} */
    const actions = {
      ArrowUp: () => this.select(current.up),
      ArrowDown: () => this.select(current.children.find((child) => this.boxes.has(child))),
      ArrowLeft: () => this.select(row[row.indexOf(current) - 1]),
      ArrowRight: () => this.select(row[row.indexOf(current) + 1]),
      Enter: () => this.zoom(current),
      Escape: () => this.zoom(this.root),
    };
    if (!isPlain(event) || !actions[event.key]) return;
    event.preventDefault();
    actions[event.key]?.();
    this.boxes.get(this.current)?.scrollIntoView({ block: "nearest" });
  }

  /** @param {Frame|undefined} frame */
  select(frame) {
    if (!frame) return;
    this.boxes.get(this.current)?.classList.remove("current");
    this.boxes.get(frame)?.classList.add("current");
    this.current = frame;
    this.describe(frame);
  }

  /** @param {Frame} frame */
  describe(frame) {
    const kernel = kernelKey(frame.kernel);
    const place = lineage(frame).find(
      ({ kind, name }) => kind === "code" && /:\d+$|^\+?0x/.test(name),
    );
    fill(
      byId("flame-detail"),
      el("b.mono", frame.name),
      ` ${frame.estimated ? "about " : ""}${plural(frame.samples, "sample")}, `,
      `${formatShare(frame.samples, this.root.samples)} of all. `,
      frame.estimated && "A kernel here has several stacks, so its share is an estimate. ",
      kernel &&
        linkButton(
          () => this.onOpen(kernel, place?.name.replace(/^\+/, "") ?? ""),
          "Show the code",
        ),
    );
  }

  /**
   * @param {Frame} frame
   * @param {number} left
   * @param {number} width
   * @param {(name: string) => boolean} fits
   */
  draw(frame, left, width, fits) {
    const box = el(
      `div.frame.cut.${frame.kind}`,
      frame.estimated && frame.kind === "kernel" && "≈ ",
      frame.name,
    );
    box.style.inset = `${frame.depth * FRAME_HEIGHT_PX}px auto auto ${100 * left}%`;
    box.style.width = `${100 * width}%`;
    if (frame.kind === "reason") box.style.setProperty("--reason", `var(--${frame.name})`);
    box.classList.toggle("found", fits(frame.name));
    box.classList.toggle("above", frame.depth < this.zoomed.depth);
    box.addEventListener("click", () => this.zoom(frame));
    box.addEventListener("pointermove", () => this.describe(frame));
    this.boxes.set(frame, box);
    if (frame.depth < this.zoomed.depth) return;
    for (const child of frame.children) {
      const share = child.samples / this.zoomed.samples;
      if (share >= NARROWEST_FRAME) this.draw(child, left, share, fits);
      left += share;
    }
  }

  /**
   * A sample counts once, however many of its frames fit.
   * @param {(name: string) => boolean} fits
   */
  samplesFound(fits) {
    /** @type {Set<Frame|undefined>} */
    const covered = new Set();
    let samples = 0;
    for (const frame of this.frames.slice(1)) {
      if (!covered.has(frame.up) && !fits(frame.name)) continue;
      samples += covered.has(frame.up) ? 0 : frame.samples;
      covered.add(frame);
    }
    return samples;
  }

  render() {
    const search = this.view.get("find").trim();
    const fits = search ? nameMatcher(search) : () => false;
    this.zoomed = this.frames[Number(this.view.get("zoom"))] ?? this.root;
    this.boxes.clear();
    for (const frame of lineage(this.zoomed)) this.draw(frame, 0, 1, fits);
    const canvas = el("div");
    for (const box of this.boxes.values()) canvas.append(box);
    canvas.style.height = `${(largest([...this.boxes.keys()], (frame) => frame.depth) + 1) * FRAME_HEIGHT_PX}px`;
    fill(this.element, canvas);
    this.select(this.zoomed);

    const found = this.samplesFound(fits);
    const hasStacks = this.frames.some((frame) => frame.kind === "cpu");
    const help = `The ${WHOLE}. Click a frame to zoom.${hasStacks ? "" : " record -g adds the CPU's stacks."}`;
    const result = `Found in ${data.flames.complete ? "" : "at least "}${plural(found, "sample")}, ${formatShare(found, this.root.samples)} of all`;
    fill(byId("flame-scope"), search ? result : help);
    byId("flame-reset").hidden = this.zoomed === this.root;
  }
}
