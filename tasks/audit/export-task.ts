import { writeExport } from "../../core/audit/export.ts";
import { recordOf } from "../../features/audit/record.ts";
import { bookOf } from "../../node/home.ts";
import { withStoredCell } from "../cell/offline.ts";
import { grouped } from "../terminal.ts";
import { auditCommand } from "./report.ts";

export default (args: { record: string; cell: string; json: boolean }) =>
  auditCommand(args.json, (terminal) =>
    withStoredCell(args.cell, async (cell) => {
      const record = await recordOf({ ...cell, book: await bookOf(args.cell, cell.config) });
      await writeExport(args.record, record);

      const [entries, sealedThrough] = [record.chain.head.seq, record.seal?.seq ?? 0];
      terminal.line(
        `Wrote ${grouped(entries)} entries to ${args.record}, of which ${grouped(sealedThrough)} are sealed.`,
      );
      terminal.document({ path: args.record, entries, sealedThrough });
    }),
  );
