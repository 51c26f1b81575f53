import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { FogaError } from "../../core/errors.ts";
import { mayExist } from "../../core/store/location.ts";
import { openStore } from "../../core/store/store.ts";
import { columns, command } from "../terminal.ts";
import { networkOf } from "../world/network.ts";
import { GENESIS_CELL, storePathOf } from "./records.ts";

/** Reads the store alone, so it also works while the chain is down. */
export default function statusTask(args: { store?: string; json: boolean }, hre: HardhatRuntimeEnvironment) {
  return command(args.json, async (terminal) => {
    const network = networkOf(hre);
    const path = args.store ?? storePathOf(network);
    if (!mayExist(path)) {
      const isThrowaway = network.isEphemeral && args.store === undefined;
      throw new FogaError(
        isThrowaway ? "A run on the in-process chain keeps no store." : `There is no store at ${path}.`,
        {
          next: "Name the run's network with --network, such as localhost, or its file with --store.",
        },
      );
    }

    const store = await openStore(path);
    const records = store.cell(GENESIS_CELL);
    const { world: worldId = null } = await store.origin();
    const completed = (await records.facts.get<string>("completed")) ?? null;
    const operations = (await records.operations.list()).map(
      ({ keys, status, signer, nonce, mined, hashes, error }) => {
        const [key, ...alsoKeys] = keys;
        return {
          key,
          alsoKeys,
          status,
          signer,
          nonce: nonce ?? null,
          hash: mined?.hash ?? hashes.at(-1) ?? null,
          error,
        };
      },
    );
    await store.close();

    const [heading = "", ...rows] = columns([
      ["Key", "Status", "Signer", "Nonce", "Hash"],
      ...operations.flatMap(({ key, alsoKeys, status, signer, nonce, hash }) => [
        [key, status, signer, String(nonce ?? "-"), hash ?? "-"],
        ...alsoKeys.map((also) => [`+ ${also}`]),
      ]),
    ]);
    terminal.line([heading, "bold"]);
    for (const row of rows) terminal.line(row);
    terminal.line();
    for (const { key, error } of operations) if (error) terminal.line([`${key}: ${error}`, "red"]);
    terminal.line(
      `${operations.length} operations in ${worldId}; ${completed ? `complete to ${completed}` : "not complete"}.`,
    );
    terminal.document({ store: store.path, worldId, completed, operations });
  });
}
