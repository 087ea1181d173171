// Links each history chart to the review that its readout shows. It runs once the scan has made the readouts.
addEventListener("DOMContentLoaded", () => {
  for (const card of document.querySelectorAll(".history")) {
    const readout = card.querySelector(".readout");
    const slider = card.querySelector(".scan");
    const reviews = Array.from(card.querySelectorAll("details a"));
    const line = readout.parentNode.appendChild(document.createElement("p"));
    const link = line.appendChild(document.createElement("a"));
    line.className = "open";

    const follow = () => {
      const date = readout.firstChild.lastChild.textContent;
      link.href = reviews.find((review) => review.textContent === date).href;
      link.textContent = `Open the review of ${date}`;
    };
    new MutationObserver(follow).observe(readout, { childList: true });
    follow();

    // A finger only moves the readout, and the link below it is then tapped.
    let pointer;
    slider.addEventListener("pointerdown", (event) => (pointer = event.pointerType));
    slider.addEventListener("click", () => pointer === "mouse" && link.click());
    slider.addEventListener("keydown", (event) => event.key === "Enter" && link.click());
    // The scan goes back to the latest review when it is left, which would change the link on the way to it.
    for (const type of ["blur", "pointerleave"]) {
      card.addEventListener(type, (event) => event.target === slider && event.stopPropagation(), true);
    }
  }
});
