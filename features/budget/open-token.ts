import { z } from "zod";
import { LARGEST_CAP } from "../../core/cell/caps.ts";
import { FogaError } from "../../core/errors.ts";
import { inUnits } from "../../core/tokens/amounts.ts";
import { symbolOf } from "../../core/tokens/token.ts";
import { assetNamed } from "../../node/assets.ts";
import { write } from "../../node/capability.ts";
import { address, integer } from "../../node/fields.ts";
import { recurring } from "../../node/recurring.ts";

export const tokenOpen = write({
  name: "token_open",
  title: "Let the operator pay in a token",
  description:
    "Sets the account's daily cap for a token to the dailyValue that the cell's file gives it under policy.tokens. " +
    "Until then the operator cannot move that token, and a dailyValue of 0 closes it again. Earning needs no cap.",
  ercs: [20],
  visibility: "operator",
  admin: "owner",
  input: z.strictObject({ token: z.string().max(32).describe("Its name in the cell's file, such as USDC, or ETH") }),
  output: z.object({
    token: address,
    symbol: z.string().nullable().describe("What the token calls itself, which proves nothing."),
    dailyCap: integer.describe("In the token's smallest unit."),
    allows: z.string(),
    txHash: z.string(),
  }),
  jobIdOf: recurring("token_open"),

  async plan({ token: name }, { cell }) {
    const asset = await assetNamed(cell, name);
    const { address: token, daily: dailyCap } = asset;
    const allows = `${inUnits(dailyCap, asset)} a day`;
    if (dailyCap > LARGEST_CAP) throw new FogaError(`${allows} is more than an account can keep as a cap.`);

    const [present] = await cell.account.read("budgetOf", [token]);
    if (present === dailyCap) {
      throw new FogaError(`The account already allows ${allows}, as the cell's file says.`, {
        next: "To change the cap, change the file first.",
      });
    }
    return { terms: { token, symbol: await symbolOf(cell.chain.reader, token), dailyCap, allows }, effects: {} };
  },

  *flow({ token, dailyCap }, { cell, key }) {
    yield { by: key, calls: { cap: cell.account.call("setCaps", [[{ asset: token, daily: dailyCap }]]) } };
  },

  conclude: async (terms, { txHash }) => ({ ...terms, txHash }),
  preview: (terms) => ({ ...terms, txHash: "0x" }),
});
