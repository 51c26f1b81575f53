import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import hre from "hardhat";
import { type Address, type Hex, numberToHex, parseEther, zeroHash } from "viem";
import { generatePrivateKey, privateKeyToAccount } from "viem/accounts";
import { bareActor } from "../../core/chain/actor.ts";
import { openChain } from "../../core/chain/chain.ts";
import { saveJson } from "../../core/files.ts";
import { runFlow } from "../../core/flows/flow.ts";
import { postTender } from "../../core/flows/post-tender.ts";
import { sha256Text } from "../../core/formats/json.ts";
import { withValues } from "../../core/formats/json-file.ts";
import { createSender } from "../../core/sender/sender.ts";
import { IN_MEMORY } from "../../core/store/sqlite.ts";
import { openStore } from "../../core/store/store.ts";
import { connectWorld } from "../../core/world/world.ts";
import { bearCell } from "../../features/birth/birth.ts";
import { newCell } from "../../features/birth/new-cell.ts";
import { FEATURES } from "../../features/index.ts";
import { executeHeld } from "../../features/skills/execute.ts";
import { apiKeys } from "../../node/access/keys.ts";
import { createCatalog } from "../../node/catalog/catalog.ts";
import { byRole } from "../../node/keys/roles.ts";
import { keyPath } from "../../node/keys/wallet.ts";
import { openCell } from "../../node/open.ts";
import { endpointOf, networkOf } from "../../tasks/world/network.ts";
import { deployWorld } from "../../tasks/world/provide.ts";
import { serveChain } from "../serve-chain.ts";

const SKILL = "finch-extract-verify";
const OWNER = { id: "cli", entrance: "cli", level: "admin", visibility: "operator" } as const;
const TENDERS_A_CELL = 2;

export const REWARD = parseEther("0.001");
/** Each differs by a wei, so that the chain tells them apart. */
export const PAYMENTS = Array.from({ length: 6 }, (_, serial) => REWARD + BigInt(serial + 1));
export const AFFORDABLE = 4;
/** A tender of the cell's own, and some of the payments. The account's cap is far above, so only the nodes keep to it. */
export const BUDGET = REWARD * BigInt(1 + AFFORDABLE) + REWARD / 2n;

export type Tenant = { name: string; account: Address; operator: Address; apiKey: string; tenders: bigint[] };

export type Stage = Awaited<ReturnType<typeof setStage>>;

/** A served chain, and a folder of cells on one database. Each has a skill, and tenders that wait for it. */
export async function setStage(scratch: string, store: string, count: number) {
  const connection = await hre.network.create();
  const endpoint = endpointOf(connection);
  const endpoints = [endpoint] as const;
  const chain = await openChain({ endpoints });
  const book = await deployWorld(hre, connection, chain, networkOf(hre));
  const [worldPath, folder] = [join(scratch, "world.json"), join(scratch, "cells")];
  await saveJson(worldPath, book);
  const world = connectWorld(book, chain.reader);
  const rpc = await serveChain(endpoint);

  async function funded(key: Hex = generatePrivateKey()) {
    const account = privateKeyToAccount(key);
    await chain.request("hardhat_setBalance", account.address, numberToHex(parseEther("100")));
    return account;
  }

  const sender = createSender({ chain, store: (await openStore(IN_MEMORY)).cell("demander") });
  const demander = bareActor(sender.signer(await funded()));
  const settleBy = (await chain.now()) + 86_400n;
  async function post(task: { skill: string; packageHash: Hex; input: Record<string, string> }, answer: string) {
    const offer = { task, acceptance: { answerHash: sha256Text(answer) }, reward: REWARD, settleBy };
    await chain.pin.poll();
    return (await runFlow(sha256Text(answer), postTender(demander, world, offer))).tokenId;
  }

  async function settle(name: string): Promise<Tenant> {
    const [dir, operatorKey] = [join(folder, name), generatePrivateKey()];
    const keys = { owner: await funded(), guardian: await funded(), operator: await funded(operatorKey) };
    const configPath = join(dir, "cell.config.json");
    const overrides = {
      sharesStore: true,
      policy: { budget: { dailyValueWei: "1 ETH", perOperationValueWei: "1 ETH", dailyGasWei: "1 ETH" } },
      runtime: { http: { rateLimitPerMinute: 6000 } },
    };
    const roles = byRole((role) => keys[role].address);
    await mkdir(dir, { recursive: true });
    await newCell({ configPath, name, world: worldPath, roles, rpc: rpc.url, store, overrides });
    await writeFile(keyPath(dir, "operator"), operatorKey, { mode: 0o600 });
    await bearCell({ configPath, keys, endpoints, capital: parseEther("1") });

    const cell = await openCell({ configPath, keys, endpoints, features: FEATURES });
    const minted = await createCatalog(cell, FEATURES).invoke("skill_mint", { skill: SKILL }, OWNER);
    if (!minted.ok) throw new Error(minted.reason);
    const tight = { "policy.budget.dailyValueWei": String(BUDGET) };
    await writeFile(configPath, withValues(await readFile(configPath, "utf8"), tight));

    const tenders: bigint[] = [];
    for (let serial = 0; serial < TENDERS_A_CELL; serial++) {
      const input = { document: `data:text/plain;base64,${btoa(`Total assets of ${name}: ${serial}\n`)}` };
      const { packageHash, answer } = await executeHeld(cell, SKILL, input);
      tenders.push(await post({ skill: SKILL, packageHash, input }, answer));
    }
    const apiKey = await apiKeys(cell.store).create({ id: "client" });
    await cell.follower.catchUp();
    await cell.close();
    return { name, account: cell.address, operator: roles.operator, apiKey, tenders };
  }

  try {
    /** A tender that nobody takes, for the cells to pay into. */
    const jar = await post({ skill: "none", packageHash: zeroHash, input: {} }, "nobody knows");
    const tenants: Tenant[] = [];
    for (let serial = 0; serial < count; serial++) tenants.push(await settle(`cell-${serial}`));
    return { chain, world, folder, tenants, jar, firstBlock: (await chain.pin.poll()) + 1n, close: rpc.close };
  } catch (error) {
    rpc.close();
    throw error;
  }
}
