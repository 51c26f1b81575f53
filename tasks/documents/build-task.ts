import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { buildDocuments } from "../../features/documents/build.ts";
import { compare } from "../../features/documents/commitments.ts";
import { draftDocuments } from "../../features/documents/draft.ts";
import { withCell } from "../cell/open.ts";
import type { CellArguments } from "../cell/options.ts";
import { PROGRAM } from "../invocation.ts";
import { columns, command, grouped, shown } from "../terminal.ts";

export default (args: CellArguments, hre: HardhatRuntimeEnvironment) =>
  command(args.json, (terminal) =>
    withCell(args, hre, {}, async (cell) => {
      const { draft, onChain } = await draftDocuments(cell);
      const manifest = await buildDocuments(cell, draft);

      terminal.line(`Version ${manifest.version} is in ${shown(cell.config.runtime.http.documentsDir)}.`);
      const files = Object.entries(manifest.files).map(([file, { bytes, hash }]) => [file, grouped(bytes), hash]);
      for (const line of columns([["File", "Bytes", "Hash"], ...files])) terminal.line("  ", line);
      if (compare(draft, onChain).differing.length > 0) {
        terminal.line(`The chain commits to other documents until you run \`${PROGRAM} cell docs publish\`.`);
      }
      terminal.document(manifest);
      return manifest;
    }),
  );
