import { type Address, getAddress } from "viem";
import { sum } from "../../core/amounts.ts";
import type { CellStore } from "../../core/store/store.ts";
import { inUnits } from "../../core/tokens/amounts.ts";
import { balanceIn } from "../../core/tokens/token.ts";
import { type Asset, assetAt } from "../../node/assets.ts";
import type { Cell } from "../../node/cell.ts";
import { forNow, type Objection, type Proposal } from "../../node/gate.ts";
import { tokenBook } from "./books.ts";

/** `total` is the amount with what the earlier steps of a plan pay in that token. */
type Judge = (token: Asset, amount: bigint, total: bigint) => Promise<Objection | undefined>;

/** The first objection to any of the token payments of this proposal. */
async function objectionTo(
  { effects: { tokens = {} }, earlier }: Proposal,
  cell: Cell,
  judge: Judge,
): Promise<Objection | undefined> {
  for (const [address, amount] of Object.entries(tokens)) {
    const token = await assetAt(cell, address as Address);
    const objection = token
      ? await judge(token, amount, amount + sum(earlier.map(({ spends }) => spends[token.address] ?? 0n)))
      : `The cell pays only in tokens that its file names under policy.tokens, and ${getAddress(address)} is not one.`;
    if (objection !== undefined) return objection;
  }
  return undefined;
}

/** What the file and the chain have against paying. */
export const unpayableTokens = (proposal: Proposal, cell: Cell) =>
  objectionTo(proposal, cell, async (token, amount, total) => {
    const { name, address, perOperation, daily } = token;
    const show = (amount: bigint) => inUnits(amount, token);
    if (amount > daily)
      return `${show(amount)} is over the ${show(daily)} that policy.tokens.${name}.dailyValue allows.`;
    if (amount > perOperation) {
      return `${show(amount)} is over the ${show(perOperation)} that one act may pay (policy.tokens.${name}.perOperationValue).`;
    }

    const [held, [cap, spentToday]] = await Promise.all([
      balanceIn(cell.chain.reader, address, cell.address),
      cell.account.read("budgetOf", [address]),
    ]);
    if (spentToday + total > cap) {
      return forNow(
        `The account lets the operator pay ${show(cap)} a day, and ${show(spentToday)} is paid. ` +
          `The owner sets that with \`foga cell token_open --token ${name}\`.`,
      );
    }
    if (held >= total) return undefined;
    return forNow(`The cell holds ${show(held)}, and this pays ${show(total)}. Send ${name} to ${cell.address}.`);
  });

/** What the books have against it. `unpayableTokens` has already asked for the decimals, so this needs no chain. */
export const overrunTokens = (proposal: Proposal, cell: Cell, store: CellStore) =>
  objectionTo(proposal, cell, async (token, _, amount) => {
    const { spent, reserved } = await tokenBook(store, token.address);
    if (spent + reserved + amount <= token.daily) return undefined;
    return forNow(
      `This needs ${inUnits(amount, token)} of the ${inUnits(token.daily, token)} that ` +
        `policy.tokens.${token.name}.dailyValue allows in 24 hours. ` +
        `${inUnits(spent, token)} is spent and ${inUnits(reserved, token)} reserved.`,
    );
  });
