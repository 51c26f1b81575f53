import { hash } from "../../node/fields.ts";
import { optionValue } from "../cell/arguments.ts";
import { columns, command, grouped } from "../terminal.ts";
import { packFolder } from "./folder.ts";

export default (args: { dir: string; prev?: string; json: boolean }) =>
  command(args.json, async (terminal) => {
    const { skill, summary, warnings } = await packFolder(terminal, args.dir, optionValue("--prev", hash, args.prev));
    const { mdHash, packageHash, previous = null, manifest, entry, files } = skill;
    const { name, skillVersion } = manifest;
    const bytes = files.values().reduce((total, { length }) => total + length, 0);

    terminal.line([`${name} ${skillVersion}`, "bold"], `: ${summary}`);
    const rows = [
      ["mdHash", mdHash],
      ["packageHash", packageHash],
      ["entry", `${entry.path} (${entry.profile})`],
      ["files", `${grouped(files.size)}, of ${grouped(bytes)} bytes`],
    ];
    for (const line of columns(rows)) terminal.line("  ", line);
    const contents = { entry, files: [...files.keys()], bytes };
    terminal.document({ name, skillVersion, summary, mdHash, packageHash, previous, ...contents, warnings });
  });
