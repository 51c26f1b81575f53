import { FogaError } from "../../core/errors.ts";
import { FEATURES } from "../../features/index.ts";
import type { Capability } from "../../node/capability.ts";

/** The catalog's entries, which are the same for every cell and so need none. */
export const CAPABILITIES = FEATURES.flatMap(({ capabilities = [] }) => capabilities).sort((a, b) =>
  a.name.localeCompare(b.name, "en"),
);

export function capabilityNamed(name: string): Capability {
  const wanted = name.trim().toLowerCase().replaceAll("-", "_");
  const capability = CAPABILITIES.find((each) => each.name === wanted);
  if (capability !== undefined) return capability;
  throw new FogaError(`There is no capability ${name}.`, { next: "`foga cell list` names them." });
}
