// Search, filter and sort for the summary, and plain numbers on copying. Without scripts the page is complete.
(() => {
  const make = (name, properties, ...children) => {
    const element = Object.assign(document.createElement(name), properties);
    element.append(...children);
    return element;
  };

  // A spreadsheet reads neither a typographic minus nor "0.825 ± 0.135" as a number.
  document.addEventListener("copy", (event) => {
    const selection = getSelection();
    const tables = [...document.querySelectorAll("table.data")].filter((table) => selection.containsNode(table, true));
    const within = selection.rangeCount && selection.getRangeAt(0).commonAncestorContainer;
    const inTable = tables.length === 1 && (tables[0].contains(within) || within.matches("details"));
    let text = selection.toString().replaceAll("−", "-");
    if (inTable) text = text.replace(/\s±\s/g, "\t").replace(/(?<=\d),(?=\d{3})/g, "");
    if (text === selection.toString()) return;
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  });

  for (const table of document.querySelectorAll("table.summary[data-sortable]")) {
    if (table.tBodies[0].rows.length < 2) continue;
    const body = table.tBodies[0];
    const rows = [...body.rows];
    const cardsOf = (row) => document.querySelectorAll(`.card:is(#m${row.dataset.model},[id^="m${row.dataset.model}-"])`);

    const filters = { "": "All models", decision: "Needs a decision", missed: "Target missed", worse: "Worse" };
    const offered = Object.entries(filters).filter(([flag]) => !flag || body.querySelector(`[data-flags~="${flag}"]`));
    const search = make("input", { type: "search" });
    const filter = make("select", {}, ...offered.map(([value, text]) => new Option(text, value)));
    const count = make("output", {});
    const headings = [...table.tHead.rows[0].cells].filter((heading) => !heading.matches(".curve"));
    const order = make("select", {}, new Option("Urgency", ""), ...headings.map((h) => new Option(h.textContent, h.cellIndex)));
    const labelled = (text, control) => make("label", {}, text, control);
    table.before(make("div", { className: "controls" }, labelled("Search", search), labelled("Show", filter), labelled("Sort by", order), count));

    const narrow = () => {
      const words = search.value.toLowerCase().split(/\s+/);
      for (const row of rows) {
        const text = `${row.cells[0].dataset.sort ?? ""} ${row.textContent}`.toLowerCase();
        const flagged = !filter.value || row.dataset.flags.split(" ").includes(filter.value);
        row.hidden = !flagged || !words.every((word) => text.includes(word));
        for (const card of cardsOf(row)) card.hidden = row.hidden;
      }
      const shown = rows.filter((row) => !row.hidden).length;
      count.value = shown < rows.length ? `${shown} of ${rows.length} models` : "";
    };
    search.addEventListener("input", narrow);
    filter.addEventListener("change", narrow);

    // A cell sorts by its group, which is text, and then by its rank within that group. Empty cells come last.
    const collator = new Intl.Collator(undefined, { numeric: true });
    const sort = (heading, way) => {
      const compare = (one, other) => {
        const [a, b] = [one, other].map((row) => row.cells[heading.cellIndex]);
        const [first, second] = [a, b].map((cell) => cell.dataset.sort ?? cell.textContent);
        return !a.textContent - !b.textContent || way * (collator.compare(first, second) || a.dataset.rank - b.dataset.rank || 0);
      };
      body.append(...(heading ? rows.toSorted(compare) : rows));
      for (const other of headings) other.removeAttribute("aria-sort");
      heading?.setAttribute("aria-sort", way > 0 ? "ascending" : "descending");
      order.value = heading?.cellIndex ?? "";
    };
    order.addEventListener("change", () => sort(headings.find((heading) => `${heading.cellIndex}` === order.value), 1));
    for (const heading of headings) {
      // The keyboard has the list above, which is also all that a narrow screen shows.
      heading.classList.add("sorts");
      heading.addEventListener("click", () => sort(heading, heading.getAttribute("aria-sort") === "ascending" ? -1 : 1));
    }
  }
})();
