/** JSON, and big integers too. */
export type Storable =
  string | number | bigint | boolean | null | undefined | readonly Storable[] | { readonly [key: string]: Storable };

// A big integer is stored as "12n". A string that looks like one gets one more n, so neither is taken for the other.
const TAGGED = /^-?\d+n+$/;

export function encode(value: Storable): string {
  return JSON.stringify(value ?? null, (_, member) =>
    typeof member === "bigint" || (typeof member === "string" && TAGGED.test(member)) ? `${member}n` : member,
  );
}

export function decode<T = Storable>(text: string): T {
  return JSON.parse(text, (_, member) => {
    if (typeof member !== "string" || !TAGGED.test(member)) return member;
    return member.endsWith("nn") ? member.slice(0, -1) : BigInt(member.slice(0, -1));
  });
}
