/* The top of the page: what was recorded, the findings, the reasons, and what to distrust. */

function showHeader() {
  const traces = rowsOf(data.traces);
  const first = traces[0];
  const commands = new Set(traces.map((trace) => trace.command));
  const subject = (commands.size === 1 && first.command) || (totals.traces === 1 && first.path);
  const title = subject || plural(totals.traces, "input");
  titled(fill(byId("title"), title), title);
  document.title = printable(`${title} · eustall`);

  /** @type {(value: string, label?: string) => HTMLElement} */
  const fact = (value, label) => el("li.cut", el("b", value), label && ` ${label}`);
  const single = totals.recordings === 1 ? first : null;
  const started = single?.started_unix_ms;
  const devices = rowsOf(data.devices);
  fill(
    byId("facts"),
    fact(formatCount(samplesOf(totals)), "samples"),
    totals.duration_ns !== null && fact(formatTime(totals.duration_ns)),
    ...devices
      .slice(0, 3)
      .map(({ name, count }) => fact(count > 1 ? `${formatCount(count)} × ${name}` : name)),
    devices.length > 3 && fact(plural(devices.length - 3, "more GPU model")),
    totals.streams > 1 && fact(formatCount(totals.streams), "streams"),
    totals.traces > 1 && fact(formatCount(totals.traces), "inputs"),
    totals.hosts > 1 && fact(formatCount(totals.hosts), "hosts"),
    totals.hosts === 1 && first.host && el("li.cut", `on ${first.host}`),
    single && single.tool !== "eustall" && el("li.cut", `imported from ${single.tool}`),
    !!started && el("li", `${new Date(started).toISOString().slice(0, 16).replace("T", " ")} UTC`),
  );

  fill(
    byId("notes"),
    ...rowsOf(data.notes).map(({ text, count }) => {
      const scope = count < totals.traces ? ` on ${count} of ${totals.traces} inputs` : "";
      return el("p.note", el("b", `Note${scope}: `), text);
    }),
    ...rowsOf(data.filters).map(({ text }) => el("p.note", el("b", "Filtered with: "), text)),
  );
}

/** @param {(finding: Finding) => void} goTo */
function showFindings(goTo) {
  const items = data.findings.map((finding) =>
    el(
      "li",
      kernelKey(finding.kernel)
        ? linkButton(() => goTo(finding), finding.statement)
        : el("b", finding.statement),
      finding.explanation && el("p", `Code: ${finding.explanation}.`),
      finding.summary && el("p", `${finding.scope}: ${finding.summary}.`),
      el("p.muted", finding.evidence),
      finding.cure ? el("p", `Try: ${finding.cure}.`) : "",
    ),
  );
  const none = samplesOf(totals)
    ? "Nothing stands out, or there are too few samples to say."
    : "There are no samples.";
  fill(byId("findings"), items.length ? el("ol", ...items) : el("p.muted", none));
}

function showReasons() {
  const most = largest(REASONS, (reason) => totals[reason] ?? 0);
  /** @param {Reason} reason */
  const row = (reason) => {
    const { meaning } = data.reasons[REASONS.indexOf(reason)];
    const count = totals[reason];
    const cells = [
      el("td", reasonLabel(reason)),
      el("td.number", formatCount(count)),
      el("td.number", count === null ? unknown() : formatShare(count, samplesOf(totals))),
      el("td.wide", titled(heatBar({ [reason]: count }, most), "")),
      el("td.muted.meaning", count === null ? "not in this input" : meaning),
    ];
    return el(reason === "active" ? "tr.apart" : "tr", ...cells);
  };
  const uncounted = STALLS.filter((reason) => totals[reason] === null);
  fill(
    byId("reasons"),
    el("tbody", ...[...rankedStalls(totals), ...uncounted].map(row), row("active")),
  );
}

function showTrust() {
  const marks = { good: "✓", note: "i", warning: "!" };
  const notices = rowsOf(data.notices).map(({ text }) => ({
    severity: /** @type {const} */ ("note"),
    text,
  }));
  const items = [...data.trust, ...notices].map(({ severity, text }) => {
    const mark = el(severity === "note" ? "span.mark" : `span.mark.${severity}`, marks[severity]);
    mark.setAttribute("role", "img");
    mark.setAttribute("aria-label", severity);
    return el("li", mark, el("span", text));
  });
  fill(byId("trust"), ...items);
  // Keeps the two columns about equally long.
  if (data.findings.length < 2) byId("first-column").append(byId("trust-section"));

  const windows = rowsOf(data.windows).map((row) => [
    row.name,
    row.inferred ? `${row.cause} (inferred)` : row.cause,
    formatTime(row.start_ns),
    formatTime(row.end_ns),
  ]);
  const unreadable = rowsOf(data.unreadable).map(({ path, error }) => [path, error]);
  fill(
    byId("trust-details"),
    foldedTable("Windows in which data was lost", ["Stream", "Cause", "From", "To"], windows),
    foldedTable("Inputs that could not be read", ["Input", "Error"], unreadable),
  );
}
