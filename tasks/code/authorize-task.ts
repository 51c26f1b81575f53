import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import type { Hex } from "viem";
import { completeRun, personAuthority } from "../../agent/harness/authority.ts";
import { FogaError } from "../../core/errors.ts";
import { walletKey } from "../../node/keys/wallet.ts";
import { PROGRAM } from "../invocation.ts";
import { askPassphrase } from "../wallet/passphrase.ts";
import { atDesk, runNamed } from "./desk.ts";
import { ownWallets } from "./identity.ts";
import { conclude } from "./report.ts";

export default (args: { run?: string; signature?: string; json: boolean }, hre: HardhatRuntimeEnvironment) =>
  atDesk(args, async (desk) => {
    const { id, task } = await runNamed(desk, args.run);
    const person = task.authority;
    if (person === "tender") throw new FogaError(`Only its tender's acceptance completes the run ${id}.`);

    async function sign(message: string): Promise<Hex> {
      if (args.signature !== undefined) return args.signature.trim() as Hex;
      const wallet = (await ownWallets(desk.store)).find(({ addresses }) => addresses.owner === person);
      if (wallet)
        return (await walletKey(wallet.dir, "owner", () => askPassphrase(hre, "owner"))).signMessage({ message });
      throw new FogaError(`The task's authority is ${person}, and you are not logged in as it.`, {
        next: `Use \`${PROGRAM} code login\`, or give --signature with its signature of: ${message}`,
      });
    }
    conclude(desk.terminal, await completeRun(desk.store.db, id, personAuthority(person, sign)));
  });
