import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { command } from "../terminal.ts";
import { type KeyArguments, requireId, withKeys } from "./keys.ts";

export default function revokeKey(args: KeyArguments & { id?: string }, hre: HardhatRuntimeEnvironment) {
  return command(args.json, async (terminal) => {
    const id = requireId(args.id);
    await withKeys(args, hre, ({ revoke }) => revoke(id));
    terminal.line(`Revoked the key ${id}. A running node refuses it from now on.`);
    terminal.document({ revoked: id });
  });
}
