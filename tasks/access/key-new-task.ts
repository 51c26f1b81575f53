import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import type { NewKey } from "../../node/access/keys.ts";
import { command, createTerminal } from "../terminal.ts";
import { type KeyArguments, requireId, withKeys } from "./keys.ts";

type Arguments = KeyArguments & Partial<Record<keyof NewKey, string>>;

export default function newKey(args: Arguments, hre: HardhatRuntimeEnvironment) {
  const { json, id, level, visibility, note } = args;
  return command(json, async (terminal) => {
    const grant = { level: level?.trim().toLowerCase(), visibility: visibility?.trim().toLowerCase() };
    const wanted = { id: requireId(id).trim(), note, ...grant } as NewKey;
    const made = await withKeys(args, hre, async (keys) => {
      const key = await keys.create(wanted);
      return { ...(await keys.list()).find((entry) => entry.id === wanted.id), key };
    });

    // The key is alone on stdout, so that a shell can capture it.
    createTerminal(true).line(
      `Made the key ${made.id}, with level ${made.level} and ${made.visibility} visibility. It is shown only this once.`,
    );
    if (json) terminal.document(made);
    else terminal.line(made.key);
  });
}
