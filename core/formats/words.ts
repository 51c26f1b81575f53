const WORD_LENGTH = 32;

let segmenter: Intl.Segmenter | undefined;

function segmentsOf(run: string): string[] {
  // Making one loads its dictionaries, which no start should wait for.
  segmenter ??= new Intl.Segmenter("en", { granularity: "word" });
  return [...segmenter.segment(run)].map(({ segment }) => segment);
}

export const folded = (text: string) =>
  text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase();

/** Without case, accents or a plural's s. Scripts that have no spaces are cut into words too. */
export function wordsIn(text: string): string[] {
  const runs = folded(text).match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  const words = runs.flatMap((run) => (/^\w+$/.test(run) ? [run] : segmentsOf(run)));
  return [
    ...new Set(
      words.map((word) =>
        word
          .replace(/(?<=..[^s])s$/, "")
          .slice(0, WORD_LENGTH)
          .toWellFormed(),
      ),
    ),
  ];
}
