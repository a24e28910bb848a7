import nspell from "nspell";

export const description = "Each word is in the dictionary or the team's own list";
export const facts = ["prose"];

/**
 * This runs once, before any document. Each check starts from what it has left in memory.
 * @param {{context: {path: string, raw: string}[]}} setup
 */
export function prepare({ context }) {
  const ending = (/** @type {string} */ suffix) => context.find((file) => file.path.endsWith(suffix));
  const [aff, dic] = [ending(".aff"), ending(".dic")];
  if (!aff || !dic) throw new Error("the rule's context needs a dictionary's .aff and .dic files");
  const speller = nspell(aff.raw, dic.raw);
  for (const list of context.filter((file) => file !== aff && file !== dic)) {
    speller.personal(list.raw.replaceAll("\r", ""));
  }
  return speller;
}

/**
 * @param {{prose: {text: string, line: number, column: number}[]}} document
 * @param {{prepared: {correct(word: string): boolean}}} options
 */
export default function* check(document, { prepared: speller }) {
  for (const run of document.prose) {
    for (const { 0: word, index } of run.text.matchAll(/[\p{Script=Latin}\d_]+(?:['’]\p{Script=Latin}+)*/gu)) {
      // An acronym, an identifier or a word with a digit is not for a dictionary to judge.
      if (/[\d_]|.\p{Lu}/u.test(word) || speller.correct(word)) continue;
      yield {
        line: run.line,
        column: run.column + index,
        message: `"${word}" is not in the dictionary`,
        actual: word,
        suggestion: "Correct its spelling, or add it to the team's word list",
      };
    }
  }
}
