import { CELL_SPECIFICATION } from "../../core/cell/covenant.ts";
import { Revert } from "../../core/chain/revert.ts";
import { FogaError } from "../../core/errors.ts";
import { runFlow } from "../../core/flows/flow.ts";
import { registerSpecification } from "../../core/flows/guarding.ts";
import { keccakJcs, keccakText } from "../../core/formats/json.ts";
import { specIdOf } from "../../core/standards/safety/identifiers.ts";
import type { SpecificationPin } from "../../core/standards/safety/types.ts";
import type { Home } from "../../node/home.ts";
import type { Undertaking } from "./undertaking.ts";

/**
 * The specification that a new account binds itself to: the one in the cell's file, or else the owner's own copy of
 * ours. A stranger's copy is never taken unasked, since its publisher could deprecate it.
 */
export async function specificationFor({ world, config, configPath }: Home): Promise<SpecificationPin> {
  const { specifications } = world.safety;
  const registry = specifications.address;
  const { owner, safety: named } = config.identity;
  const pin = named ?? {
    specId: specIdOf(world.chainId, registry, owner, keccakText(CELL_SPECIFICATION.name)),
    version: CELL_SPECIFICATION.version,
    contentHash: keccakJcs(CELL_SPECIFICATION),
  };

  const published = await specifications.read("versionOf", [pin.specId, pin.version]).catch((error) => {
    if (!(error instanceof Revert)) throw error;
  });
  const isUsable = published ? published.contentHash === pin.contentHash && !published.deprecated : named === undefined;
  if (isUsable) return { registry, ...pin };

  const fault = published
    ? published.deprecated
      ? "is deprecated"
      : `has the hash ${published.contentHash}`
    : "is not in this world";
  throw new FogaError(`Version ${pin.version} of the safety specification ${pin.specId} ${fault}.`, {
    next: named
      ? `Correct identity.safety in ${configPath}, or remove it to have the owner publish FOGA's.`
      : `Name a specification in identity.safety of ${configPath}.`,
  });
}

/** An owner publishes the specification once, for all of its cells. */
export async function publishSpecification(
  { home, owner, onStep }: Undertaking,
  { specId }: SpecificationPin,
): Promise<void> {
  const { safety } = home.world;
  if (await safety.specifications.read("specificationExists", [specId])) return;
  onStep("Publishing the safety specification");
  await runFlow(`specification-${specId.slice(2, 10)}`, registerSpecification(owner, safety, CELL_SPECIFICATION));
}
