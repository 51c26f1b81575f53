import { ACCOUNT_REGISTRIES } from "../../core/cell/deployment.ts";
import { FogaError } from "../../core/errors.ts";
import { BACKING_REGISTRY } from "../../core/standards/liveness/registries.ts";
import type { Book } from "../../core/world/book.ts";
import World from "../../ignition/modules/World.ts";

type Contracts = Book["contracts"];

export const WORLD_IDS = Object.keys(World.results);

const idsLike = (pattern: RegExp) => WORLD_IDS.filter((id) => pattern.test(id));

/** Contracts that serve one other and nobody else, so a world that has that one needs none of them. */
const PARTS: Record<string, string[]> = {
  "8444/ARDOnchainRegistry": idsLike(/^8444\/.*Adapter$/),
  "8447/SwarmRegistry": idsLike(/^8447\/(SpecValidator|.*Lib)$/),
  "8468/ASFBindingRegistry": ["8468/ASFEvaluation", "8468/ASFLifecycle"],
  "8471/ADRFDisputeRegistry": idsLike(/^8471\/.*Module$/),
};

/** What our build of a contract asks more of than the standard offers, and so cannot have from another's hand. */
const OWN_BUILD_OF: Record<string, string[]> = {
  ...PARTS,
  "8444/ARDOnchainRegistry": [],
  "8419/KYARegistry": ["8419/KYASchemeRegistry"],
  "8436/ACDFRegistry": ["8436/ACDFPolicyRegistry"],
};

/** The ids that a deployment would add to these. */
export function missingFrom(contracts: Contracts): string[] {
  const needless = Object.entries(PARTS).flatMap(([whole, parts]) => (whole in contracts ? parts : []));
  // Others build on the same registries. Births put the cell code where all of them find it.
  if (ACCOUNT_REGISTRIES.every((id) => contracts[id]?.attached)) needless.push(...idsLike(/^cell\//));
  return WORLD_IDS.filter((id) => !(id in contracts) && !needless.includes(id));
}

export function assertWorldIds(contracts: Contracts, source: string): void {
  const ids = [...WORLD_IDS, BACKING_REGISTRY];
  const stranger = Object.keys(contracts).find((id) => !ids.includes(id));
  if (stranger === undefined) return;

  const meant = ids.find((id) => id.toLowerCase() === stranger.toLowerCase());
  throw new FogaError(`${source} names ${stranger}, which is not a contract of a world.`, {
    next: meant ? `Write it as ${meant}.` : "Remove it. The shipped deployments/sepolia.json shows the ids.",
  });
}

/** Refuses a deployment that would succeed and leave a contract that does not work. */
export function assertBuildable(contracts: Contracts, missing: readonly string[]): void {
  for (const id of missing) {
    const dependencies = World.results[id as keyof typeof World.results].dependencies;
    for (const [base, future] of Object.entries(World.results)) {
      const { attached } = contracts[base] ?? {};
      if (!attached || !dependencies.has(future)) continue;
      if (!attached.isOlderBuild && !OWN_BUILD_OF[id]?.includes(base)) continue;

      const which = attached.isOlderBuild ? "an older build of" : "another's";
      throw new FogaError(`FOGA's ${id} does not work with ${which} ${base}. Nothing was sent.`, {
        next: `Attach the ${id} that goes with it, or leave ${base} out to have a matching one deployed.`,
      });
    }
  }
}
