import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { isAddressEqual } from "viem";
import { readExport } from "../../core/audit/export.ts";
import { readSeal, signSeal, verifyRecord } from "../../core/audit/seal.ts";
import { FogaError } from "../../core/errors.ts";
import { saveJson } from "../../core/files.ts";
import { anchorsOf, recordOf, witnessesOf } from "../../features/audit/record.ts";
import { callerOf } from "../capabilities/caller.ts";
import { withCell } from "../cell/open.ts";
import type { CellArguments } from "../cell/options.ts";
import { EXIT, grouped, shown } from "../terminal.ts";
import { missingKey } from "../wallet/keys.ts";
import { auditCommand, usualSealPath } from "./report.ts";

type Arguments = CellArguments & { record?: string; seal?: string; anchor: boolean };

export default (args: Arguments, hre: HardhatRuntimeEnvironment) =>
  auditCommand(args.json, (terminal) =>
    withCell(args, hre, { role: "guardian" }, async (cell, catalog) => {
      const { guardian } = cell.keys;
      if (guardian === undefined) throw missingKey("guardian");

      const record = await (args.record === undefined ? recordOf(cell) : readExport(args.record));
      const { subject, chain } = record;
      if (subject.chainId !== cell.chain.id)
        throw new FogaError(`That record is of another chain, ${subject.chainId}.`);
      const isOwn = isAddressEqual(subject.cell, cell.address);
      const witnesses = isOwn ? witnessesOf(cell.config) : undefined;
      const path = args.seal ?? usualSealPath(cell.configPath, subject.cell);

      // A witness signs only what continues all that it has signed before.
      terminal.line(`Verifying ${grouped(chain.head.seq)} entries...`);
      const anchors = await anchorsOf(cell, subject, witnesses ?? [guardian.address]);
      await verifyRecord(record, { witnesses, anchors, kept: await readSeal(path) });
      const seal = await signSeal(guardian, subject, chain.head);
      await saveJson(path, seal);
      terminal.line(`Signed them. Keep a copy of ${shown(path)} where the operator cannot change it.`);
      if (!isOwn) terminal.line("That cell takes it in with audit_seal.");

      let txHash: string | null = null;
      for (const name of [...(isOwn ? ["audit_seal"] : []), ...(args.anchor ? ["audit_anchor"] : [])]) {
        const answer = await catalog.invoke(name, { seal }, callerOf({}));
        if (!answer.ok) {
          terminal.line(`${name} did not go through. ${answer.reason}`);
          process.exitCode = answer.gate === "pending" ? EXIT.pending : EXIT.refused;
          return terminal.document({ ...answer, seal, path });
        }
        if ("operations" in answer) txHash = answer.operations?.at(-1)?.txHash ?? null;
      }
      if (txHash) terminal.line(`Anchored in ${txHash}.`);
      terminal.document({ seal, path, txHash });
    }),
  );
