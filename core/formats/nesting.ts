/** For a stranger's document. Left to the stack, the same one would be read at one call and overflow at the next. */
export const MAX_DOCUMENT_NESTING = 128;

export function nestsDeeper(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((member) => nestsDeeper(member, levels - 1));
}
