import { basename } from "node:path";
import {
  type DeploymentResult,
  DeploymentResultType,
  deploy,
  type EIP1193Provider,
  type IgnitionModule,
  type SuccessfulDeploymentResult,
} from "@nomicfoundation/ignition-core";
import { getAddress } from "viem";
import { FogaError } from "../../core/errors.ts";
import type { Book } from "../../core/world/book.ts";
import { bundledArtifact } from "../../ignition/modules/bundled.ts";
import { PROGRAM } from "../invocation.ts";

export const bundleResolver = {
  loadArtifact: async (name: string) => bundledArtifact(name),
  getBuildInfo: async () => undefined,
};

export type IgniteOptions = Partial<Omit<Parameters<typeof deploy>[0], "provider" | "ignitionModule">>;

/** Runs Ignition on the bundle, from the provider's first account. With a `deploymentDir` it keeps a journal there. */
export async function ignite(provider: EIP1193Provider, ignitionModule: IgnitionModule, options: IgniteOptions = {}) {
  const accounts = (await provider.request({ method: "eth_accounts" })) as string[];
  const artifactResolver = bundleResolver;
  const result = await deploy({
    provider,
    ignitionModule,
    accounts,
    artifactResolver,
    deploymentParameters: {},
    ...options,
  });
  if (result.type === DeploymentResultType.SUCCESSFUL_DEPLOYMENT) return contractsOf(ignitionModule, result);

  const journal = basename(options.deploymentDir ?? "");
  const [failed] = result.type === DeploymentResultType.PREVIOUS_RUN_ERROR ? Object.keys(result.errors) : [];
  throw new FogaError(`Ignition could not deploy ${ignitionModule.id} (${firstProblem(result)}).`, {
    next: failed
      ? `Have it forget that step with \`${PROGRAM} ignition wipe ${journal} ${failed}\`, then run this again.`
      : "Mend that, then run this again. What was deployed is kept.",
  });
}

/** A module's contracts, under the names that it returns them by. */
export function contractsOf({ results }: IgnitionModule, { contracts }: SuccessfulDeploymentResult): Book["contracts"] {
  const entries = Object.entries(results).map(([id, future]) => {
    const { address = "", contractName } = contracts[future.id] ?? {};
    return [id, { address: getAddress(address), contract: contractName }];
  });
  return Object.fromEntries(entries);
}

function firstProblem(result: Exclude<DeploymentResult, SuccessfulDeploymentResult>): string {
  if ("errors" in result) return Object.entries(result.errors)[0]?.join(": ") ?? result.type;
  const [failure] = result.failed;
  return failure ? `${failure.futureId}: ${failure.error}` : "a transaction timed out";
}
