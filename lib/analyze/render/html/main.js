/* Puts the parts of the page together. It comes last among the scripts. */

function setUpTheme() {
  const button = byId("theme");
  const preference = matchMedia("(prefers-color-scheme: dark)");
  /** @param {boolean} dark */
  const apply = (dark) => {
    document.documentElement.classList.toggle("dark", dark);
    button.setAttribute("aria-pressed", String(dark));
  };
  apply(preference.matches);
  preference.addEventListener("change", (event) => apply(event.matches));
  button.addEventListener("click", () => apply(button.getAttribute("aria-pressed") !== "true"));
}

function main() {
  setUpTheme();
  const code = new CodeView();
  /**
   * @param {number} id
   * @param {Place} [place]
   */
  const open = (id, place) => {
    const kernel = kernels.find((candidate) => candidate.id === id);
    if (kernel) code.show(kernel, place);
    table.setCurrent(id);
  };
  const table = new KernelTable((id) => {
    open(id);
    code.reveal();
  });

  showHeader();
  showFindings((place) => {
    open(place.kernel, place);
    code.reveal();
  });
  showReasons();
  showTrust();
  showTimeline((range) => table.setRange(range));
  if (kernels.length) open(kernels[0].id);
  else fill(byId("code"), byId("code-title"), el("p.muted", "There are no samples."));
  showStreams();
  showInputs();
  showOmissions();
  fill(
    byId("footer"),
    `Made by eustall ${data.version}. Counts are samples, not time. In the code, Enter goes from a `,
    "wait to its cause, Backspace back, and n and p step through the hottest instructions.",
  );

  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === table.search) return;
    event.preventDefault();
    table.search.focus();
  });
}

main();
