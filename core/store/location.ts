import { existsSync } from "node:fs";

/** Whether a store is named by a URL, not by a file's path. A mistyped one counts, or it would become a file's name. */
export const isDatabaseUrl = (location: string) => /^\s*(postgres(ql)?:|[a-z][a-z\d+:]+:\/\/)/i.test(location);

/** A store's location without what may be secret. A password with a stray `/`, `?` or `#` would show in a parsed URL. */
export function shownLocation(location: string): string {
  if (!isDatabaseUrl(location)) return location;
  const url = location.trim();
  const withoutUser = url.replace(/(:\/+).*@/s, "$1");
  return /\?.*=.*@/s.test(url) ? url.replace(/:.*/s, "://…") : withoutUser.replace(/[?#].*/s, "");
}

/** Whether there may be a store there. A database is not made by opening it, so it is safe to try. */
export const mayExist = (location: string) => isDatabaseUrl(location) || existsSync(location);

/** The path that files beside a store are named after. A database has none, so `standIn` takes its place. */
export const pathOf = (location: string, standIn: string) => (isDatabaseUrl(location) ? standIn : location);
