/** One word of a POSIX shell, which reads nothing into it. */
export const shellWord = (word: string) => `'${word.replaceAll("'", "'\\''")}'`;

/** For a person to paste into such a shell: only the words that need it are quoted. */
export const commandLine = (words: readonly string[]) =>
  words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : shellWord(word))).join(" ");
