// Text formatting.

/**
 * Formats `count` with the singular or plural of `noun`: "1 bar", "2 bars".
 * @param {number} count
 * @param {string} noun
 */
export function formatCount(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * Converts the first character of `text` to upper case.
 * @param {string} text
 */
export function capitaliseFirstLetter(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
