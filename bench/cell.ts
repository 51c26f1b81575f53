import { randomUUID } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import hre from "hardhat";
import type { Logger } from "pino";
import { numberToHex, parseEther, zeroHash } from "viem";
import { generatePrivateKey, privateKeyToAccount } from "viem/accounts";
import { bareActor } from "../core/chain/actor.ts";
import { openChain } from "../core/chain/chain.ts";
import type { Endpoint } from "../core/chain/endpoints.ts";
import { saveJson } from "../core/files.ts";
import { runFlow } from "../core/flows/flow.ts";
import { postTender } from "../core/flows/post-tender.ts";
import { sha256Text } from "../core/formats/json.ts";
import { bearCell } from "../features/birth/birth.ts";
import { type NewCell, newCell } from "../features/birth/new-cell.ts";
import { FEATURES } from "../features/index.ts";
import type { Cell } from "../node/cell.ts";
import { byRole } from "../node/keys/roles.ts";
import { openCell } from "../node/open.ts";
import { endpointOf, networkOf } from "../tasks/world/network.ts";
import { deployWorld } from "../tasks/world/provide.ts";
import { serveChain } from "./serve-chain.ts";

type Options = {
  tenders: number;
  overrides?: NewCell["overrides"];
  log?: Logger;
  /** Told of each request that the opened cell makes. */
  onRequest?(method: string): void;
};

/** A cell on a chain of its own, opened as a node opens it, in a world with a stranger's open tenders. */
export async function bornCell(dir: string, { tenders, overrides, log, onRequest }: Options) {
  const connection = await hre.network.create();
  const endpoint = endpointOf(connection);
  const chain = await openChain({ endpoints: [endpoint] });
  const world = join(dir, "world.json");
  await saveJson(world, await deployWorld(hre, connection, chain, networkOf(hre)));

  const newKey = () => privateKeyToAccount(generatePrivateKey());
  const operatorKey = generatePrivateKey();
  const [keys, demander] = [{ ...byRole(newKey), operator: privateKeyToAccount(operatorKey) }, newKey()];
  const configPath = join(dir, "cell.config.json");
  await newCell({ configPath, name: "bench", world, roles: byRole((role) => keys[role].address), overrides });
  for (const { address } of [keys.owner, demander]) {
    await chain.request("hardhat_setBalance", address, numberToHex(parseEther("100")));
  }
  await bearCell({ configPath, keys, endpoints: [endpoint] });

  const observed: Endpoint = {
    name: endpoint.name,
    request(request) {
      onRequest?.(request.method);
      return endpoint.request(request);
    },
  };
  const { operator } = keys;
  const cell = await openCell({ configPath, keys: { operator }, features: FEATURES, endpoints: [observed], log });

  const by = bareActor(cell.sender.signer(demander));
  const settleBy = (await chain.now()) + 86_400n;
  for (let serial = 0; serial < tenders; serial++) {
    const task = { skill: "echo", packageHash: zeroHash, input: { serial } };
    const acceptance = { answerHash: sha256Text(String(serial)) };
    await runFlow(
      `tender.${serial}`,
      postTender(by, cell.world, { task, acceptance, reward: parseEther("0.001"), settleBy }),
    );
  }
  return { cell, chain, keys, operatorKey, endpoint };
}

export type Born = Awaited<ReturnType<typeof bornCell>>;

/** Serves the cell's chain and names it in the cell's file, so that commands can open the cell. */
export async function shareChain({ cell, endpoint }: Born) {
  const rpc = await serveChain(endpoint);
  await configure(cell, "rpc", rpc.url);
  return rpc;
}

export const ROOMY = { dailyValueWei: "1000 ETH", perOperationValueWei: "10 ETH", dailyGasWei: "1000 ETH" };

/** For cases that open tool groups and spend: the owner's key, and plenty of ether. */
export async function endow({ cell, chain, keys }: Born): Promise<void> {
  cell.keys.owner = keys.owner;
  for (const funded of [cell.address, cell.config.identity.operator]) {
    await chain.request("hardhat_setBalance", funded, numberToHex(parseEther("1000")));
  }
}

/** Changes one setting of a cell as it runs, and in its file for the command line. */
export async function configure({ config, configPath }: Cell, path: string, value: unknown): Promise<void> {
  const file = JSON.parse(await readFile(configPath, "utf8"));
  const [field = "", ...above] = path.split(".").reverse();
  for (const settings of [config, file])
    above.reduceRight((each, name) => (each[name] ??= {}), settings)[field] = value;
  await saveJson(configPath, file);
}

/** Writes a second file for the cell, which names another store: by default, an empty one. */
export async function fileWithStore({ configPath }: Cell, store = `${randomUUID()}.sqlite`): Promise<string> {
  const path = `${configPath}.${randomUUID()}`;
  await saveJson(path, { ...JSON.parse(await readFile(configPath, "utf8")), store });
  return path;
}
