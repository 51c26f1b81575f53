import { RecordBroken } from "../../core/audit/chain.ts";
import { command, EXIT, type Terminal } from "../terminal.ts";

/** A broken record is a check that failed, and no error of the command's. */
export const auditCommand = (json: boolean, run: (terminal: Terminal) => Promise<void>) =>
  command(json, (terminal) =>
    run(terminal).catch((error) => {
      if (!(error instanceof RecordBroken)) throw error;
      terminal.line(["The record is broken. ", "red"], error.message);
      terminal.line(error.next ?? "");
      terminal.document({ isIntact: false, fault: error.message, next: error.next });
      process.exitCode = EXIT.failedCheck;
    }),
  );

/** Where a witness's seal of a cell is kept unless it names a place. It must be found whatever store the file names. */
export const usualSealPath = (configPath: string, cell: string) =>
  `${configPath}.seal-${cell.toLowerCase().slice(2, 10)}.json`;
