import type { Address } from "viem";
import { z } from "zod";
import { chainWithId } from "../../core/net/chains.ts";
import type { CellStore } from "../../core/store/store.ts";
import { VERSION } from "../../core/version.ts";
import type { Book } from "../../core/world/book.ts";
import type { CellConfig } from "../../node/config.ts";
import { address, hash, integer, wei } from "../../node/fields.ts";
import { identityOf } from "../birth/identity.ts";
import { heldSkills } from "../skills/held.ts";
import { pathOf, pricesOf } from "../x402/prices.ts";
import { joinCommand } from "./join-command.ts";
import { endpointsOf } from "./profile.ts";

/** The standards that this program speaks. */
const ERCS = [8004, 8338, 8414, 8419, 8434, 8436, 8444, 8447, 8454, 8468, 8471];

export const cardSchema = z.object({
  schema: z.literal("foga.card/1"),
  name: z.string(),
  description: z.string(),
  chain: z.object({ chainId: z.number(), network: z.string(), worldId: z.string(), explorer: z.string().nullable() }),
  identity: z.object({
    account: address,
    agentId: integer,
    registry: address.nullable(),
    owner: address,
    operator: address,
    guardian: address,
  }),
  covenants: z
    .object({ program: z.array(z.number()), world: z.array(z.number()), missing: z.array(z.number()) })
    .describe("The ERCs that the program speaks, those that its world has, and those that its world lacks"),
  specification: z.object({ registry: address, specId: hash, version: z.number(), contentHash: hash }),
  skills: z.array(
    z.object({
      id: z.string(),
      version: z.string(),
      summary: z.string(),
      tokenId: integer,
      packageHash: hash,
      offered: z.boolean(),
    }),
  ),
  work: z.object({
    taskToken: address.nullable(),
    minRewardWei: wei,
    tokens: z
      .array(z.object({ name: z.string(), address, minReward: z.string().describe("In whole tokens") }))
      .describe("The tokens that it takes as a tender's reward"),
    perCall: z
      .array(z.object({ skill: z.string(), price: z.string(), path: z.string() }))
      .describe("The skills that it sells by x402. POST a skill's input to its path"),
    acceptance: z.array(z.string()),
    counterpartyMinLevel: z.number(),
  }),
  standing: z.object({ schemeId: hash, issuers: z.array(address) }).nullable(),
  endpoints: z.record(z.string(), z.string()).describe("Empty without a public URL"),
  program: z.object({
    package: z.string(),
    version: z.string(),
    join: z.string().describe("The command that starts a cell of your own in this world"),
  }),
});

export type Card = z.output<typeof cardSchema>;

type Known = { config: CellConfig; book: Book; store: CellStore; address: Address };

/** A cell at a glance, from its file, its store and its world's book. It needs no chain. */
export async function cardOf({ config, book, store, address: account }: Known, worldFile: string): Promise<Card> {
  const { chainId, network, worldId, contracts } = book;
  const { owner, operator, guardian, standing = null } = config.identity;
  const { agentId, specification } = await identityOf(store);
  const skills = await heldSkills(store);
  const prices = pricesOf(config);
  const explorer = chainWithId(chainId)?.explorer;
  const addressOf = (id: string) => contracts[id]?.address ?? null;
  const isInWorld = (erc: number) =>
    Object.keys(contracts).some((id) => [`${erc}`, `identity${erc}`].includes(id.replace(/\/.*/, "")));

  return {
    schema: "foga.card/1",
    name: config.presence.name,
    description: config.presence.description,
    chain: { chainId, network, worldId, explorer: explorer ? `${explorer}/address/${account}` : null },
    identity: { account, agentId, registry: addressOf("identity8004"), owner, operator, guardian },
    covenants: { program: ERCS, world: ERCS.filter(isInWorld), missing: ERCS.filter((erc) => !isInWorld(erc)) },
    specification,
    skills: skills.map((held) => ({ ...held, id: held.name, version: held.skillVersion })),
    work: {
      ...config.policy.tenders,
      taskToken: addressOf("8414/TaskToken"),
      tokens: Object.entries(config.policy.tokens).flatMap(([name, { address, minReward }]) =>
        minReward === undefined ? [] : { name, address, minReward },
      ),
      perCall: skills.flatMap(({ name: skill, offered }) => {
        const price = prices.get(skill);
        return offered && price ? { skill, price, path: pathOf(skill) } : [];
      }),
    },
    standing,
    endpoints: endpointsOf(config) ?? {},
    program: { package: "foga", version: VERSION, join: await joinCommand(config, book, worldFile) },
  };
}
