/** Compares hashes, addresses or the names made of them, in which letter case means nothing. */
export const isSame = (a: string | undefined, b: string | undefined) =>
  a !== undefined && a.toLowerCase() === b?.toLowerCase();
