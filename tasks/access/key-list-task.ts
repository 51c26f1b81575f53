import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { PROGRAM } from "../invocation.ts";
import { columns, command } from "../terminal.ts";
import { type KeyArguments, withKeys } from "./keys.ts";

export default function listKeys(args: KeyArguments, hre: HardhatRuntimeEnvironment) {
  return command(args.json, async (terminal) => {
    const keys = await withKeys(args, hre, ({ list }) => list());
    terminal.document({ keys });
    if (keys.length === 0)
      return terminal.line(`This cell has no API key. \`${PROGRAM} node key new --id agent\` makes one.`);

    const rows = keys.map(({ id, level, visibility, createdAt, note }) => [
      id,
      level,
      visibility,
      createdAt,
      note ?? "",
    ]);
    for (const line of columns([["Id", "Level", "Visibility", "Made", "Note"], ...rows])) terminal.line(line);
  });
}
