// The scan: one tab stop per chart that reads out the rows of the card's data table.
(() => {
  const add = (parent, element, attributes) => {
    for (const name in attributes) element.setAttribute(name, attributes[name]);
    return parent.appendChild(element);
  };
  const cells = (row) => Array.from(row.cells, (cell) => cell.textContent);
  const status = add(document.querySelector("main"), document.createElement("p"), { class: "sr-only", role: "status" });

  for (const svg of document.querySelectorAll("svg[data-stops]")) {
    const card = svg.closest(".card");
    const table = card.querySelector("details table");
    if (!table) continue;
    const [head, ...rows] = table.rows;
    const stops = svg.dataset.stops.split(" ").map(Number);
    const [left, top, right, bottom] = svg.dataset.frame.split(" ").map(Number);
    const last = stops.length - 1;
    const rest = rows.findLastIndex((row) => !row.matches(".ahead"));  // the last point that was measured
    const page = Math.max(2, Math.round((rest + 1) / 4));
    const draw = (name, attributes) => add(svg, document.createElementNS(svg.namespaceURI, name), attributes);
    const cursor = draw("path", { class: "cursor" });
    const slider = draw("rect", {
      class: "scan", x: left, y: top, width: right - left, height: bottom - top,
      role: "slider", tabindex: 0, "aria-valuemin": 0, "aria-valuemax": last,
      "aria-label": `Scan ${card.querySelector("h3").textContent}`,
    });
    const readout = add(svg.parentNode, document.createElement("p"), { class: "readout", "aria-hidden": "true" });
    svg.after(readout);
    const titles = cells(head);
    const title = (column) => (current > rest ? titles[column].replace(" ± SD", " (90% range)") : titles[column]);
    const spoken = () => cells(rows[current]).map((text, column) => text !== "–" && `${title(column)} ${text}`).filter(Boolean).join(", ");
    let current;

    const show = (index, silently) => {
      current = Math.min(Math.max(index, 0), last);
      readout.replaceChildren();
      cells(rows[current]).forEach((text, column) => {
        if (current > rest && text === "–") return;
        const figure = add(readout, document.createElement("span"), {});
        add(figure, document.createElement("small"), {}).textContent = title(column);
        figure.append(text);
      });
      cursor.setAttribute("d", `M${stops[current]} ${top}V${bottom}`);
      if (silently) return;
      slider.setAttribute("aria-valuenow", current);
      slider.setAttribute("aria-valuetext", spoken());
    };
    // A screen reader speaks each change of a focused slider, and pointer moves must stay unspoken.
    const point = (index) => show(index, document.activeElement === slider);

    slider.addEventListener("keydown", (event) => {
      const by = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, PageDown: -page, PageUp: page, Home: -last, End: last }[event.key];
      if (by === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      show(current + by);
      status.textContent = spoken();
    });
    for (const type of ["pointermove", "pointerdown"]) {
      slider.addEventListener(type, (event) => {
        const { x } = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
        const distances = stops.map((stop) => Math.abs(stop - x));
        point(distances.indexOf(Math.min(...distances)));
      });
    }
    slider.addEventListener("pointerleave", (event) => {
      if (event.pointerType === "mouse" && document.activeElement !== slider) show(rest);
    });
    slider.addEventListener("blur", () => show(rest));
    show(rest);
  }
})();
