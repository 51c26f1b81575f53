import type { ScopeGroup } from "../core/cell/scope.ts";
import type { Capability } from "./capability.ts";

/** The tool groups: what each is for, and what the account must allow for it. Each is closed until the owner opens it. */
export const GROUPS = {
  swarms: { about: "join a team for a share of its reward", scope: ["organization-member"] },
  "swarm-leading": {
    about: "form teams, act for them and share out their rewards",
    scope: ["organization-member", "organization-coordinator"],
  },
  decisions: { about: "vote, appeal and form councils", scope: ["voter"] },
  services: {
    about: "buy and sell escrowed calls, and dispute them",
    scope: ["service-provider", "service-client", "witness"],
  },
  standing: { about: "attest to others, and prove the cell's own standing", scope: ["standing", "issuer"] },
  measurement: { about: "make and check receipts of a period's work", scope: ["measurer"] },
  memory: { about: "keep claims, evidence and contradictions, and trace them", scope: [] },
  peers: { about: "find, call and rate other agents", scope: ["rater"] },
  x402: { about: "sell skills and buy services, paying for each call", scope: [] },
  commands: { about: "run programs in a sandbox, in leased folders", scope: [] },
  tools: { about: "call the tools of the cell's MCP servers", scope: [] },
  coding: { about: "pay for patches, earn by writing them, and run the checks of others", scope: [] },
} as const satisfies Record<string, { about: string; scope: readonly ScopeGroup[] }>;

export type GroupName = keyof typeof GROUPS;

export const GROUP_NAMES = Object.keys(GROUPS) as [GroupName, ...GroupName[]];

export const scopeOf = (groups: readonly GroupName[]): ScopeGroup[] => groups.flatMap((name) => GROUPS[name].scope);

/** For a feature's list: `capabilities: inGroup("swarms", [swarmForm, swarmJoin])`. */
export const inGroup = (group: GroupName, capabilities: readonly Capability[]): Capability[] =>
  capabilities.map((capability) => ({ ...capability, group }));

export const isListed = ({ group }: Capability, open: readonly GroupName[]) =>
  group === undefined || open.includes(group);

/** Why a capability cannot be called while only these groups are open, if it cannot. */
export function whyClosed(capability: Capability, open: readonly GroupName[]): string | undefined {
  const { name, group, isWayOut } = capability;
  if (isWayOut || isListed(capability, open)) return undefined;
  return `${name} is in the group ${group}, which is closed. The owner opens it with \`foga cell group_open --group ${group}\`.`;
}
