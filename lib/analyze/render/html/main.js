/* Puts the parts of the report together. It comes last among its scripts. */

function showReport() {
  setUpTheme();
  const view = new View();
  const code = new CodeView(view);
  const table = new KernelTable(view, (key) => code.open(key, ""));
  const launches = new LaunchTable((key) => code.open(key, ""));

  showHeader();
  showFindings((finding) => code.open(kernelKey(finding.kernel), findingRow(finding)));
  showReasons();
  showTrust();
  showTimeline(view, (range) => {
    table.setRange(range);
    launches.setRange(range);
  });
  new FlameGraph(view, (kernel, row) => code.open(kernel, row));
  showStreams(view);
  showInputs();
  showOmissions();
  fill(
    byId("footer"),
    `Made by eustall ${data.version}. Counts are samples, not time. The page's address holds your `,
    "view, to reload or to pass on with the file. In the code, Enter goes from a wait to its cause, ",
    "Backspace goes back, and n and p step through the hottest instructions.",
  );
  focusSearchOnSlash();
  view.arrive();
}

showReport();
