import type { Repository } from "../../agent/harness/repository.ts";
import type { Verifier } from "../../agent/harness/verify.ts";
import { FogaError } from "../../core/errors.ts";
import { walletKey } from "../../node/keys/wallet.ts";
import { PROGRAM } from "../invocation.ts";
import type { Desk } from "./desk.ts";
import { loggedInWallet } from "./identity.ts";
import type { Given, verifierOptions } from "./options.ts";
import { listOf } from "./terms.ts";

/** The cell that the options name, if any. The operator's key signs for it: that one can complete no task. */
export async function chooseVerifier(
  { store, terminal }: Desk,
  repository: Repository,
  { verifier: url, exclude }: Given<typeof verifierOptions>,
): Promise<Verifier | undefined> {
  if (url === undefined) {
    if (exclude === undefined) return undefined;
    throw new FogaError("--exclude is for --verifier, and hides nothing from the model.", { next: "Leave it out." });
  }
  if (!/^https?:$/.test(URL.parse(url)?.protocol ?? "")) {
    throw new FogaError("--verifier is not a URL.", { next: "Give the one at which the other cell is served." });
  }
  const wallet = await loggedInWallet(store);
  if (wallet === undefined) {
    throw new FogaError("Another cell verifies only for someone it knows.", { next: `Use \`${PROGRAM} code login\`.` });
  }
  const [{ remoteVerifier }, { calleeOf }] = await Promise.all([
    import("../../features/coding/remote.ts"),
    import("../access/callee.ts"),
  ]);
  const [signer, cell] = [await walletKey(wallet.dir, "operator"), await calleeOf({ url })];
  const verifier = remoteVerifier({ url, cell, signer, repository, exclude: listOf(exclude ?? "") });
  terminal.line(`The cell ${cell.account} will be sent the code to verify, in requests that ${signer.address} signs.`);
  return verifier;
}
