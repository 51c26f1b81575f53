import {
  type Address,
  type ContractFunctionArgs,
  encodeAbiParameters,
  getAbiItem,
  type Hex,
  isAddressEqual,
  keccak256,
  maxUint32,
  zeroAddress,
  zeroHash,
} from "viem";
import { Contract } from "../../chain/contract.ts";
import { keccakJcs, keccakText } from "../../formats/json.ts";
import { ACDFPolicyRegistryAbi } from "../../generated/abis/ACDFPolicyRegistry.ts";
import type { DecisionsContracts } from "./contracts.ts";
import { Acceptance, Appealable, AppealMode, AppealStanding, BodyKind, Combinator } from "./enums.ts";

export type PolicySpec = ContractFunctionArgs<typeof ACDFPolicyRegistryAbi, "pure", "policyIdOf">[0];

/** A policy's place in its family. */
export type Lineage = Pick<PolicySpec, "family" | "version" | "previous">;

type Council = {
  /** Who may register the council's next version. */
  authority: Address;
  judges: readonly Address[];
  /** How many judges must approve. */
  k: number;
  /** The seconds that a round lasts. */
  window: bigint;
  appealWindow: bigint;
  /** By default, the first version of the family `foga.council`. See `nextLineage`. */
  lineage?: Lineage;
};

export const COUNCIL_FAMILY = "foga.council";

export function policyIdOf(spec: PolicySpec): Hex {
  const { inputs } = getAbiItem({ abi: ACDFPolicyRegistryAbi, name: "policyIdOf" });
  return keccak256(encodeAbiParameters(inputs, [spec]));
}

/**
 * A council that votes on chain. Anyone may appeal a decision once, and an appeal that decides nothing leaves it
 * standing. A first round that decides nothing is final.
 *
 * @example
 * const { spec, id } = councilPolicy({ authority, judges, k: 2, window: 86_400n, appealWindow: 3_600n });
 */
export function councilPolicy({ authority, judges, k, window, appealWindow, lineage }: Council) {
  const descriptor = {
    acdf: "1.0",
    kind: "policy-descriptor",
    name: "FOGA-Council",
    summary: `${k} of ${judges.length} judges decide whether work is accepted and how a disputed question is answered.`,
    bodies: [
      {
        role: "judges",
        members: judges.map((judge) => judge.toLowerCase()),
        k,
        acceptance: "ON_CHAIN_TALLY",
        window: Number(window),
      },
    ],
    appeals: { max: 1, window: Number(appealWindow), appealable: "decided", mode: "PRESERVE_UNLESS_OVERTURNED" },
    consumers: ["ACDFTaskTenderAdapter", "ADRFACDFBridge"],
    independence: "The chain does not check it. Before relying on a result, make sure that no judge is a party.",
  };

  const spec: PolicySpec = {
    ...(lineage ?? { family: keccakText(COUNCIL_FAMILY), version: 1, previous: zeroHash }),
    updateAuthority: authority,
    bodies: [{ kind: BodyKind.ROSTER_KOFN, acceptance: Acceptance.ON_CHAIN_TALLY, members: judges, k, window }],
    nodes: [{ op: Combinator.BODY, body: 0, k: 0, target: 0, vetoBody: 0, silence: 0, children: [] }],
    maxAppeals: 1,
    appealWindow,
    appealable: Appealable.decisions,
    appealStanding: AppealStanding.ANYONE,
    appealMode: AppealMode.PRESERVE_UNLESS_OVERTURNED,
    maxTotalDuration: 2n * window + appealWindow,
    ackWindow: 0n,
    allowAdvisory: false,
    descriptorHash: keccakJcs(descriptor),
  };
  return { spec, id: policyIdOf(spec), descriptor };
}

/**
 * Where `authority` can register its next policy under a name. A family belongs to whoever took it first, so if a
 * stranger holds `name`, this moves on to `name/2`, `name/3` and so on. ERC-8471's policy registry keeps its
 * families in the same way, so it can be asked too.
 */
export async function nextLineage(
  { reader, address }: Pick<Contract, "reader" | "address">,
  name: string,
  authority: Address,
): Promise<Lineage> {
  const policies = new Contract(reader, ACDFPolicyRegistryAbi, address);
  for (let attempt = 1; ; attempt++) {
    const family = keccakText(attempt === 1 ? name : `${name}/${attempt}`);
    const holder = await policies.read("familyAuthority", [family]);
    if (holder !== zeroAddress && !isAddressEqual(holder, authority)) continue;

    // A stranger can also begin a family in the authority's name, at the last version that there is.
    const [previous, latestVersion] = await policies.read("familyLatest", [family]);
    if (latestVersion < maxUint32) return { family, version: latestVersion + 1, previous };
  }
}

/** A registered policy, put together again from the standard's getters. Null if there is none under this id. */
export async function readPolicy({ policies }: DecisionsContracts, policyId: Hex): Promise<PolicySpec | null> {
  if (!(await policies.read("policyExists", [policyId]))) return null;

  const [[family, version, previous, updateAuthority, descriptorHash], timing, bodyCount, nodeCount] =
    await Promise.all([
      policies.read("policyHeader", [policyId]),
      policies.read("timingOf", [policyId]),
      policies.read("bodyCount", [policyId]),
      policies.read("nodeCount", [policyId]),
    ]);
  const each = <T>(count: bigint, read: (index: number) => Promise<T>) =>
    Promise.all(Array.from({ length: Number(count) }, (_, index) => read(index)));
  const [bodies, nodes] = await Promise.all([
    each(bodyCount, (index) => policies.read("bodyOf", [policyId, index])),
    each(nodeCount, (index) => policies.read("nodeOf", [policyId, index])),
  ]);

  const { roundDuration, ...rules } = timing;
  return { family, version, previous, updateAuthority, bodies, nodes, ...rules, descriptorHash };
}
