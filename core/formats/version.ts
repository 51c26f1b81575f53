const NAMED_VERSION = /^(foga\.[a-z-]+)\/(\d{1,6})$/;

/** What to say of something whose `schema` is a later version of the `known` one, such as `foga.world/2`. */
export function laterFormat(found: unknown, known: unknown): string | undefined {
  const [theirs, ours] = [found, known].map((each) => typeof each === "string" && NAMED_VERSION.exec(each));
  if (!theirs || !ours || theirs[1] !== ours[1] || Number(theirs[2]) <= Number(ours[2])) return undefined;
  return `is a ${found}, from a later release of FOGA, and this one reads ${known}. Install that release or a later one`;
}
