import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { refuseOtherKeys } from "../../node/keys/sources.ts";
import { command } from "../terminal.ts";
import { findKey, missingKey } from "../wallet/keys.ts";

export default function keysCheck(args: { wallet?: string; json: boolean }, hre: HardhatRuntimeEnvironment) {
  return command(args.json, async (terminal) => {
    refuseOtherKeys(process.env);
    const key = await findKey("operator", args, hre);
    if (key === undefined) throw missingKey("operator");

    terminal.line(`A node started here would hold the key of ${key.address}, and no other.`);
    terminal.document({ operator: key.address });
  });
}
