import type { Address } from "viem";
import { z } from "zod";
import { ETHER } from "../../core/cell/caps.ts";
import { isCellCode } from "../../core/cell/recognition.ts";
import { type Call, transfer } from "../../core/chain/call.ts";
import { unlessReverted } from "../../core/chain/revert.ts";
import { erc20At } from "../../core/tokens/token.ts";
import type { Cell } from "../../node/cell.ts";
import { address, integer } from "../../node/fields.ts";
import { isPaid } from "./shares.ts";

/** Enough to receive a payment. Sharing is beyond the budget, so a member must not be able to make it dear. */
export const GAS_OF_A_PAYMENT = 300_000n;

export const parts = z.array(z.object({ account: address, amount: integer }));

export type Part = z.output<typeof parts>[number];

export const payment = ({ world }: Cell, asset: Address, { account, amount }: Part): Call =>
  asset === ETHER ? transfer(account, amount) : erc20At(world.reader, asset).call("transfer", [account, amount]);

/**
 * Tries each payment from a swarm's account by itself. Keys and cells take what they took in the trial. Any other
 * contract is `doubtful`, since it can tell a trial from a transaction.
 */
export async function tryPayments(cell: Cell, from: Address, asset: Address, due: readonly Part[]) {
  const { reader } = cell.world;
  async function verdictOn(part: Part) {
    const [answer, code] = await Promise.all([
      unlessReverted(reader.call({ ...payment(cell, asset, part), from, gas: GAS_OF_A_PAYMENT })),
      reader.code(part.account),
    ]);
    if (!isPaid(answer)) return "refused";
    return code === "0x" || isCellCode(cell.world.cell, code) ? "sure" : "doubtful";
  }

  const owed = due.filter(({ amount }) => amount > 0n);
  const verdicts = await Promise.all(owed.map(verdictOn));
  const those = (verdict: (typeof verdicts)[number]) => owed.filter((_, index) => verdicts[index] === verdict);
  return { sure: those("sure"), doubtful: those("doubtful"), refused: those("refused") };
}
