const NAMED_VERSION = /^(foga\.[a-z-]+\/)(\d{1,6})$/;

/** What to say of something whose `schema` is a later version of a `known` one, such as `foga.world/2`. */
export function laterFormat(found: unknown, ...known: unknown[]): string | undefined {
  const [, name, version] = (typeof found === "string" && NAMED_VERSION.exec(found)) || [];
  const ours = name && known.map(String).findLast((each) => each.startsWith(name));
  if (!ours || Number(version) <= Number(ours.slice(name.length))) return undefined;
  return `is a ${found}, from a later release of FOGA, and this one reads ${ours}. Install that release or a later one`;
}
