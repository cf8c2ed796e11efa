// Selecting a range of bars by clicking on a chart or on notation.

/**
 * Makes a click on a bar in `container` set `firstBarInput`, and a second click on the same or a later bar
 * set `lastBarInput`. Each click dispatches a `change` event on `firstBarInput`.
 * @param {HTMLElement} container Each bar in it has its number in `data-bar`.
 * @param {HTMLInputElement} firstBarInput
 * @param {HTMLInputElement} lastBarInput
 */
export function enableBarSelection(container, firstBarInput, lastBarInput) {
  container.addEventListener("click", ({ target }) => {
    if (!(target instanceof Element) || firstBarInput.matches(":disabled")) return;
    const barNumber = target.closest("[data-bar]")?.getAttribute("data-bar");
    if (!barNumber) return;

    const isRangeOpen = firstBarInput.value !== "" && lastBarInput.value === "";
    if (isRangeOpen && Number(barNumber) >= firstBarInput.valueAsNumber) {
      lastBarInput.value = barNumber;
    } else {
      firstBarInput.value = barNumber;
      lastBarInput.value = "";
    }
    firstBarInput.dispatchEvent(new Event("change", { bubbles: true }));
  });
}

/**
 * Highlights the bars of `container` from `firstBar` to `lastBar` inclusive. A missing bound leaves that end
 * of the range open. If both are missing, no bar is highlighted.
 * @param {HTMLElement} container
 * @param {number | null | undefined} firstBar
 * @param {number | null | undefined} lastBar
 */
export function highlightBarRange(container, firstBar, lastBar) {
  const hasRange = Boolean(firstBar || lastBar);
  for (const element of container.querySelectorAll("[data-bar]")) {
    const barNumber = Number(element.getAttribute("data-bar"));
    const isInRange = barNumber >= (firstBar ?? 1) && barNumber <= (lastBar ?? Infinity);
    element.classList.toggle("selected", hasRange && isInRange);
  }
}
