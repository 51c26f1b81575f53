import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { z } from "zod";
import { FogaError } from "../../core/errors.ts";
import { readJsonFile } from "../../core/formats/json-file.ts";
import { holdId } from "../../features/governance/holds.ts";
import { address, hash } from "../../node/fields.ts";
import { rulingOn } from "../../node/governance/consent.ts";
import { COLD_ROLES } from "../../node/keys/roles.ts";
import { choice } from "../capabilities/caller.ts";
import { PROGRAM } from "../invocation.ts";
import { command } from "../terminal.ts";
import { requireKey } from "../wallet/keys.ts";

type Arguments = { file: string; wallet?: string; role?: string; veto: boolean; json: boolean };

/** The file comes from the node's machine. Only these values are taken from it, so it can have nothing else signed. */
const ruling = z.object({
  domain: z.object({ chainId: z.int().positive(), verifyingContract: address }),
  message: z.object({ summary: z.string(), hold: holdId, request: hash, expires: z.iso.datetime() }),
});

const SHOWN = {
  noun: "a hold",
  schema: z.object({ output: z.object({ toSign: z.object({ approve: ruling }) }) }),
  next: "Save what `foga hold show ID --json` prints on the node's machine.",
};

export default (args: Arguments, hre: HardhatRuntimeEnvironment) =>
  command(args.json, async (terminal) => {
    const role = choice("role", args.role ?? "owner", COLD_ROLES);
    const verdict = args.veto ? "veto" : "approve";
    const shown = await readJsonFile(args.file, SHOWN);
    if (shown === undefined) throw new FogaError(`${args.file} does not exist.`, { next: SHOWN.next });

    const { domain, message } = shown.output.toSign.approve;
    const hold = { ...message, id: message.hold, expiresAt: Date.parse(message.expires) };
    const cell = { chain: { id: domain.chainId }, address: domain.verifyingContract };
    terminal.line(`The cell ${cell.address}, on chain ${cell.chain.id}, holds ${hold.id} until ${message.expires}.`);
    terminal.line([`Signing to ${verdict}: `, "bold"], hold.summary);

    const signature = await (await requireKey(role, args, hre)).signTypedData(rulingOn(hold, verdict, cell));
    terminal.line("Nothing has changed yet. On the node's machine, run:");
    terminal.line(`  ${PROGRAM} hold ${verdict} ${hold.id} --signature ${signature}`);
    terminal.document({ holdId: hold.id, verdict, signature });
  });
