import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import type { Hex } from "viem";
import { requireHold } from "../../features/governance/holds.ts";
import type { Cell } from "../../node/cell.ts";
import { rulingOn, type Verdict } from "../../node/governance/consent.ts";
import { COLD_ROLES } from "../../node/keys/roles.ts";
import { callerOf, choice } from "../capabilities/caller.ts";
import { reportAnswer } from "../capabilities/print.ts";
import { withCell } from "../cell/open.ts";
import type { CellArguments } from "../cell/options.ts";
import { command } from "../terminal.ts";
import { requireKey } from "../wallet/keys.ts";

type Arguments = CellArguments & { holdId: string; role?: string; signature?: string };

/** The cold key only signs. With the operator's key at hand an approved act runs here, and otherwise in the node. */
export const ruling = (verdict: Verdict) => (args: Arguments, hre: HardhatRuntimeEnvironment) =>
  command(args.json, async (terminal) => {
    const role = choice("role", args.role ?? "owner", COLD_ROLES);
    const holdId = args.holdId.trim().toLowerCase();

    async function sign(cell: Cell): Promise<Hex> {
      const hold = await requireHold(cell, holdId);
      // It is shown before a passphrase is asked for.
      terminal.line(["Signing to ", "bold"], [`${verdict}: `, "bold"], hold.summary);
      const elsewhere = `If the key is on another machine, take what \`foga hold show ${holdId} --json\` prints to \`foga hold sign\` there.`;
      return (await requireKey(role, args, hre, elsewhere)).signTypedData(rulingOn(hold, verdict, cell));
    }

    const opening = verdict === "approve" ? ({ role: "operator", isKeyOptional: true } as const) : {};
    const answer = await withCell(args, hre, opening, async (cell, catalog) =>
      catalog.invoke(`hold_${verdict}`, { holdId, signature: args.signature ?? (await sign(cell)) }, callerOf({})),
    );
    reportAnswer(terminal, answer, { json: args.json });
    return answer;
  });
