import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import type { Address } from "viem";
import { RecordBroken } from "../../core/audit/chain.ts";
import { readExport } from "../../core/audit/export.ts";
import { readSeal, type Seal, verifyRecord } from "../../core/audit/seal.ts";
import { FogaError } from "../../core/errors.ts";
import { address } from "../../node/fields.ts";
import { optionValue } from "../cell/arguments.ts";
import type { CellArguments } from "../cell/options.ts";
import { grouped } from "../terminal.ts";
import { auditCommand, usualSealPath } from "./report.ts";

type Hre = HardhatRuntimeEnvironment;
type Arguments = CellArguments & { record?: string; seal?: string; witness?: string; offline: boolean };
type Given = { witnesses?: Address[]; kept?: Seal };

export default (args: Arguments, hre: Hre) =>
  auditCommand(args.json, async (terminal) => {
    const witness = optionValue("--witness", address, args.witness);
    const given = { witnesses: witness && [witness], kept: await namedSeal(args.seal) };
    const found = await (args.record === undefined
      ? verifyCell(args, hre, given)
      : verifyRecord(await readExport(args.record), given));

    const { entries, sealedThrough, sealedBy, hasOutsideEvidence } = found;
    if (witness && sealedBy === null) throw new RecordBroken(`It has no seal of ${witness}.`);
    terminal.line(["The record is intact: ", "green"], `${grouped(entries)} entries.`);
    for (const { after, backupAt } of found.restores) {
      terminal.line(
        `After entry ${grouped(after)} it was restored from a backup of ${backupAt}. What followed that is lost.`,
      );
    }
    if (sealedBy !== null) terminal.line(`The first ${grouped(sealedThrough)} are covered by ${sealedBy}.`);
    if (entries > sealedThrough) {
      terminal.line(
        `${grouped(entries - sealedThrough)} are unsealed, and whoever keeps the record could have rewritten them.`,
      );
    }
    if (sealedBy !== null && !hasOutsideEvidence) {
      terminal.line("That seal came with the record. To rule out a cut tail, give the witness's own copy with --seal.");
    }
    terminal.document({ isIntact: true, ...found });
  });

async function namedSeal(path?: string): Promise<Seal | undefined> {
  const seal = path === undefined ? undefined : await readSeal(path);
  if (path !== undefined && seal === undefined) throw new FogaError(`The seal ${path} does not exist.`);
  return seal;
}

/** The node is loaded only here, since an export needs none of it. */
async function verifyCell(args: Arguments, hre: Hre, given: Given) {
  const { anchorsOf, recordOf, subjectOf, witnessesOf } = await import("../../features/audit/record.ts");
  const { bookOf } = await import("../../node/home.ts");
  const { withStoredCell } = await import("../cell/offline.ts");
  const { withCell } = await import("../cell/open.ts");

  // The chain names the guardian, so that changing the cell's file hides no anchor.
  const anchors = args.offline
    ? []
    : await withCell(args, hre, {}, async (cell) => {
        const witnesses = given.witnesses ?? witnessesOf(cell.config, await cell.account.read("guardian"));
        return anchorsOf(cell, await subjectOf(cell), witnesses);
      });

  return withStoredCell(args.cell, async ({ config, ...cell }) => {
    const kept = given.kept ?? (await readSeal(usualSealPath(args.cell, cell.address)));
    const record = await recordOf({ ...cell, book: await bookOf(args.cell, config) });
    return verifyRecord(record, { witnesses: given.witnesses ?? witnessesOf(config), kept, anchors });
  });
}
