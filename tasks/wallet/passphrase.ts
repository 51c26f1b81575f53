import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { FogaError } from "../../core/errors.ts";
import type { Role } from "../../node/cell.ts";

type Hre = HardhatRuntimeEnvironment;

/** Hardhat's prompt is written to stdout, so it needs a terminal at both ends. */
export const canAsk = () => Boolean(process.stdin.isTTY && process.stdout.isTTY);

const ask = (hre: Hre, question: string) => hre.interruptions.requestSecretInput("foga", question);

/** The passphrase of an encrypted key, from FOGA_PASSPHRASE or the terminal. */
export async function askPassphrase(hre: Hre, role: Role): Promise<string> {
  if (process.env.FOGA_PASSPHRASE) return process.env.FOGA_PASSPHRASE;
  if (canAsk()) return ask(hre, `Passphrase of the ${role}'s key`);
  throw new FogaError(`The ${role}'s key is encrypted, and there is no terminal to ask for its passphrase.`, {
    next: "Give it in FOGA_PASSPHRASE.",
  });
}

/** A new passphrase, from FOGA_PASSPHRASE or typed twice. Undefined if none is given. */
export async function choosePassphrase(hre: Hre, question: string): Promise<string | undefined> {
  if (process.env.FOGA_PASSPHRASE) return process.env.FOGA_PASSPHRASE;
  const chosen = canAsk() ? await ask(hre, question) : "";
  if (chosen === "") return undefined;
  if (chosen === (await ask(hre, "The same again"))) return chosen;
  throw new FogaError("The two passphrases differ, so nothing was written.", { next: "Run this again." });
}
