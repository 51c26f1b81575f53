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

export const decode = <T = Storable>(text: string) => untagged(JSON.parse(text)) as T;

/** The values that a query's rows hold, each encoded in its `detail`. */
export const detailsOf = async <T>(query: { execute(): Promise<{ detail: string }[]> }) =>
  (await query.execute()).map(({ detail }) => decode<T>(detail));

/** It changes what it is given. A reviver would do the same at five times the cost, for every row that is read. */
function untagged(member: unknown): unknown {
  if (typeof member === "string" && TAGGED.test(member)) {
    return member.endsWith("nn") ? member.slice(0, -1) : BigInt(member.slice(0, -1));
  }
  if (typeof member === "object" && member !== null) {
    const members = member as Record<string, unknown>;
    for (const name of Object.keys(members)) members[name] = untagged(members[name]);
  }
  return member;
}
