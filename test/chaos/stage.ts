import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { zeroHash } from "viem";
import { postTender } from "../../core/flows/post-tender.ts";
import { sha256Text } from "../../core/formats/json.ts";
import { FEATURES } from "../../features/index.ts";
import { openCell } from "../../node/open.ts";
import { tickOnce } from "../../node/run.ts";
import { REWARD, startMarket } from "../gates/market.ts";
import { editFile } from "../support/cell.ts";
import { spentSoFar } from "./verdict.ts";

/** One chain and one born cell, which every seed starts from. */
export async function setStage() {
  const market = await startMarket();
  const { chain, world, configPath, dir, endpoints, demander } = market;
  const [funded, taken] = [await market.post(), await market.post()];
  await tickOnce(market.catalog, FEATURES);
  const spentBefore = await spentSoFar(market.cell.store);
  const journalLength = (await market.cell.store.journal.entries()).length;
  const born = market.cell.config.store;
  await market.close();

  const firstBlock = (await chain.reader.block()).number + 1n;
  const settleBy = (await chain.now()) + 86_400n;
  let snapshot = await chain.rpc("evm_snapshot");
  let stores = 0;

  return {
    ...{ chain, configPath, firstBlock, spentBefore, journalLength },
    ...{ token: market.token, keys: market.keys, key: market.privateKeys.operator, address: market.address },

    /** Puts the chain back, and gives the cell a copy of the store that it had then. */
    async rewind() {
      await chain.rpc("evm_revert", snapshot);
      snapshot = await chain.rpc("evm_snapshot");
      const store = join(dir, `${++stores}.sqlite`);
      copyFileSync(born, store);
      editFile(configPath, { store });
    },

    /** The cell on the chain itself, with its present store or an empty one. */
    async open({ isFresh } = {}) {
      if (isFresh) editFile(configPath, { store: join(dir, `${++stores}.sqlite`) });
      return openCell({ configPath, features: FEATURES, endpoints });
    },

    /** A stranger's mint as a transaction. In a reorganization it takes the id that one of the cell's had. */
    strangersMint(serial) {
      const offer = {
        task: { skill: "echo", packageHash: zeroHash, input: { serial } },
        acceptance: { answerHash: sha256Text(String(serial)) },
        ...{ reward: REWARD + BigInt(serial), settleBy, isDraft: true },
      };
      const [{ to, data }] = Object.values(postTender(demander.actor, world, offer).next().value.calls);
      return { from: demander.address, to, data, gas: "0x300000" };
    },

    /** What a client wants done, each with the event that shows it on chain. To do a payment twice would succeed. */
    orders() {
      const paid = (wei) => ({ event: "TenderFunded", isEffect: ({ amount }) => amount === wei });
      const fund = (wei) => ({
        capability: "tender_fund",
        input: { tokenId: funded.tokenId, amountWei: `${wei}` },
        ...paid(wei),
      });
      const mint = (wei) => ({
        capability: "tender_mint",
        input: market.minting({ rewardWei: `${wei}` }),
        ...paid(wei),
      });
      const take = {
        capability: "tender_submit",
        input: taken.submission,
        event: "FulfillmentAccepted",
        isEffect: () => true,
      };
      return [fund(1001n), mint(1002n), fund(1003n), take, mint(1004n), fund(1005n)].map((order, index) => ({
        ...order,
        name: `${order.capability}-${index}`,
        jobIds: [],
      }));
    },
  };
}
