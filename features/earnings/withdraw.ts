import { z } from "zod";
import type { Landed } from "../../core/chain/call.ts";
import { FogaError } from "../../core/errors.ts";
import type { Flow } from "../../core/flows/flow.ts";
import { inUnits } from "../../core/tokens/amounts.ts";
import { balanceIn } from "../../core/tokens/token.ts";
import { assetNamed, money, resolveMoney } from "../../node/assets.ts";
import { write } from "../../node/capability.ts";
import { address, integer } from "../../node/fields.ts";
import { recurring } from "../../node/recurring.ts";
import { book } from "./ledger.ts";

const ALL = /^\s*all\s+(\S{1,16})\s*$/i;

export const withdraw = write({
  name: "withdraw",
  title: "Withdraw ether or tokens",
  description:
    "Sends ether or a token from the cell's account to its owner. No budget, cap or stop prevents it. Leave some " +
    "ether in a cell that is to go on: the operator's gas is refilled from it.",
  ercs: [20],
  visibility: "operator",
  admin: "owner",
  input: z.strictObject({
    amount: z
      .string()
      .refine(
        (text) => ALL.test(text) || money.safeParse(text).success,
        'must be like "0.01 ETH", "2.5 USDC" or "all USDC"',
      )
      .describe('Such as "0.01 ETH", "2.5 USDC" or "all USDC"'),
  }),
  output: z.object({ sent: z.string(), asset: address, amount: integer, to: address, txHash: z.string() }),
  jobIdOf: recurring("withdraw"),

  async plan({ amount: typed }, { cell }) {
    const [, allOf] = ALL.exec(typed) ?? [];
    const wanted = allOf
      ? { asset: await assetNamed(cell, allOf), amount: undefined }
      : await resolveMoney(cell, typed);
    const { asset } = wanted;
    const held = await balanceIn(cell.chain.reader, asset.address, cell.address);
    const { amount = held } = wanted;
    const sent = inUnits(amount, asset);
    if (amount === 0n || amount > held) {
      throw new FogaError(`${sent} cannot be withdrawn. The cell holds ${inUnits(held, asset)}.`);
    }
    return { terms: { asset: asset.address, amount, sent, to: cell.config.identity.owner }, effects: {} };
  },

  *flow({ asset, amount }, { cell, key }): Flow<Landed> {
    return yield { by: key, calls: { sweep: cell.account.call("sweep", [asset, amount]) } };
  },

  async conclude(terms, { cell, outcome, jobId, txHash }) {
    await book(cell.store.db, {
      account: cell.address,
      source: "job",
      subject: jobId,
      position: 0,
      kind: "withdrawal",
      asset: terms.asset,
      amount: String(terms.amount),
      block: Number(outcome.blockNumber),
      tx_hash: txHash,
      at: Date.now(),
    });
    return { ...terms, txHash };
  },

  preview: (terms) => ({ ...terms, txHash: "0x" }),
});
