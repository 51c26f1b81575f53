import { type Address, formatUnits, type Hex } from "viem";
import { FogaError } from "../../errors.ts";
import { type Json, sha256Jcs, sha256Text } from "../../formats/json.ts";
import { accountRef, nativeAssetRef } from "../../formats/references.ts";
import { isoTime } from "../../time.ts";
import type { Kind } from "./anchors.ts";

/** An ARD entry. It may have any further members, and they are hashed too. */
export type Descriptor = {
  readonly identifier: string;
  readonly displayName: string;
  readonly type: string;
  readonly "value:kind": Kind;
  readonly [member: string]: Json | undefined;
};

/** `domain` is the publisher's. Its manifest must acknowledge the controller before the identifier is canonical. */
type Naming = { name: string; description?: string; domain?: string };

type AgentDescription = Naming & {
  chainId: number;
  account: Address;
  /** The URL of the agent's A2A card. Without one the descriptor names only the account. */
  endpoint?: string;
  /** The names of the ERC-8338 skills that it offers. */
  skills?: readonly string[];
};

type SkillDescription = Omit<Naming, "description"> & {
  version: string;
  summary: string;
  packageHash: Hex;
  /** The wei that its publisher asks for a run. It is advertised, and binds nobody. */
  price?: bigint;
};

type TaskDescription = Naming & {
  chainId: number;
  taskHash: Hex;
  /** For each completion, in the asset's smallest unit. */
  reward: bigint;
  /** The ERC-20 that pays, where it is not ether. */
  token?: { address: Address; symbol: string; decimals: number };
  /** As in the tender's terms, zero means no limit here and in the three times. */
  completions: bigint;
  submitBy?: bigint;
  settleBy?: bigint;
  judgmentWindow?: bigint;
  acceptance: { mode: "verifier" | "judge" | "collective"; authority: Address };
  /** The media types that a deliverable may have. */
  wants?: readonly [string, ...string[]];
};

const PUBLICATION_MEMBERS = ["@context", "@id", "identifier", "trustManifest"];

/** What only a resolver may say. Nobody vouches for these in a stored descriptor, since the hash leaves them out. */
const RESOLVED_MEMBERS = [
  "anchor",
  "adopted",
  "aliases",
  "binding",
  "canonical",
  "claimedUrn",
  "descriptorHash",
  "level",
  "registry",
  "stale",
  "status",
].map((name) => `value:${name}`);

const UNHASHED_MEMBERS = new Set([...PUBLICATION_MEMBERS, ...RESOLVED_MEMBERS]);

/** The members that a record's hash covers. */
export const contentOf = (entry: Readonly<Record<string, Json | undefined>>) =>
  Object.fromEntries(Object.entries(entry).filter(([name]) => !UNHASHED_MEMBERS.has(name)));

export const descriptorHash = (entry: Readonly<Record<string, Json | undefined>>): Hex => sha256Jcs(contentOf(entry));

export const digestRef = (sha256: Hex) => `sha256:${sha256.slice(2).toLowerCase()}`;

export const controllerDid = (chainId: number, controller: Address) => `did:pkh:${accountRef(chainId, controller)}`;

export function agentDescriptor({ chainId, account, endpoint, skills = [], ...naming }: AgentDescription): Descriptor {
  return {
    ...heading("agent", naming),
    ...(endpoint === undefined
      ? { type: "application/json", data: { account: accountRef(chainId, account) } }
      : { type: "application/a2a-agent-card+json", url: endpoint }),
    capabilities: skills.length === 0 ? undefined : skills.map((name) => `erc8338:${name}`),
    "value:controller": controllerDid(chainId, account),
  };
}

/** It names neither the token nor its holder, so it can be recorded in the batch that mints, and outlives a sale. */
export function skillDescriptor({ name, domain, version, summary, packageHash, price }: SkillDescription): Descriptor {
  return {
    ...heading("skill", { name, domain, description: summary }),
    type: "application/json",
    data: { package: "erc8338" },
    version,
    ...(price ? { "value:terms": { unit: "call", price: { amount: formatUnits(price, 18), currency: "ETH" } } } : {}),
    "value:provenance": { packageDigest: digestRef(packageHash) },
  };
}

/** Like a skill's, it names no token. It advertises the terms; a worker reads those that bind from the tender. */
export function taskDescriptor(task: TaskDescription): Descriptor {
  const { chainId, completions, acceptance, submitBy, settleBy, judgmentWindow } = task;
  const deadlines = {
    submitBy: submitBy ? dateTime(submitBy) : undefined,
    settleBy: settleBy ? dateTime(settleBy) : undefined,
    judgmentWindow: judgmentWindow ? `PT${judgmentWindow}S` : undefined,
  };
  return {
    ...heading("task", task),
    type: "application/ai-task+json",
    data: {
      wants: task.wants ?? ["application/json"],
      bounty: bountyOf(task),
      cardinality: completions === 1n ? undefined : "replicated",
      copies: completions > 1n ? Number(completions) : undefined,
      acceptance: { mode: acceptance.mode, ref: accountRef(chainId, acceptance.authority) },
      deadlines: submitBy || settleBy || judgmentWindow ? deadlines : undefined,
    },
    "value:provenance": { packageDigest: digestRef(task.taskHash) },
  };
}

function heading(kind: Kind, { name, description, domain = "foga.local" }: Naming) {
  const displayName = name.trim();
  if (displayName === "") throw new FogaError(`The ${kind}'s record needs a name.`);

  // A name with no Latin letter or digit leaves no words, so its hash stands in.
  const slug =
    displayName
      .toLowerCase()
      .match(/[a-z0-9]+/g)
      ?.join("-") ?? sha256Text(displayName).slice(2, 10);
  return {
    identifier: `urn:air:${domain.trim().toLowerCase()}:${kind}s:${slug}`,
    displayName,
    description,
    "value:kind": kind,
  };
}

function bountyOf({ chainId, reward, token }: TaskDescription) {
  if (token === undefined) return { amount: formatUnits(reward, 18), currency: "ETH", asset: nativeAssetRef(chainId) };
  const asset = `eip155:${chainId}/erc20:${token.address.toLowerCase()}`;
  return { amount: formatUnits(reward, token.decimals), currency: token.symbol, asset };
}

const LAST_SECOND_OF_9999 = 253_402_300_799n;

/** A deadline too far off for a date to spell is, for any reader, no deadline. */
function dateTime(seconds: bigint): string | undefined {
  if (seconds > LAST_SECOND_OF_9999) return undefined;
  return isoTime(seconds);
}
