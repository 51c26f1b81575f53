import { writeFolder } from "../../core/packages/folder.ts";
import { skillName } from "../../features/skills/packages.ts";
import { choice } from "../capabilities/caller.ts";
import { optionValue } from "../cell/arguments.ts";
import { PROGRAM } from "../invocation.ts";
import { command } from "../terminal.ts";
import { nameOf } from "./folder.ts";
import { KINDS, template } from "./templates.ts";

export default (args: { dir: string; kind: string; json: boolean }) =>
  command(args.json, async (terminal) => {
    const { dir } = args;
    const name = nameOf(dir);
    optionValue("The folder's name", skillName, name);
    const kind = choice("kind", args.kind, KINDS);
    const files = template(name, kind);
    await writeFolder(dir, files);

    terminal.line(`Wrote ${[...files.keys()].join(", ")} in ${dir}. It counts words until you make it your own.`);
    terminal.line(`Try it with \`${PROGRAM} skill test ${dir}${kind === "code" ? "" : " --cell cell.config.json"}\`.`);
    terminal.document({ name, dir, kind, files: [...files.keys()] });
  });
