import { existsSync } from "node:fs";
import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import { parseEther } from "viem";
import type { Chain } from "../../core/chain/chain.ts";
import type { Endpoints } from "../../core/chain/endpoints.ts";
import { FogaError } from "../../core/errors.ts";
import { bearCell } from "../../features/birth/birth.ts";
import { FundsNeeded } from "../../features/birth/funds.ts";
import { newCell } from "../../features/birth/new-cell.ts";
import { loadConfig } from "../../node/config-file.ts";
import { createWallet, type NewWallet, type Wallet, walletKey } from "../../node/keys/wallet.ts";
import type { Terminal } from "../terminal.ts";
import { encryptColdKeys } from "../wallet/cold-keys.ts";
import { askPassphrase, choosePassphrase } from "../wallet/passphrase.ts";
import { isUrl } from "../world/source.ts";
import type { Folder } from "./folder.ts";
import { awaitFunds, NO_PATIENCE, PATIENCE } from "./funding.ts";
import type { JoinOptions } from "./options.ts";

type Hre = HardhatRuntimeEnvironment;

export type Joining = {
  options: JoinOptions;
  folder: Folder;
  wallet: Wallet | NewWallet;
  chain: Chain;
  endpoints: Endpoints;
  /** Undefined if Hardhat's configuration holds it. */
  rpc?: string;
};

const MIN_FUNDS = parseEther("0.03");
/** A first day also pays for minting the skills and publishing the documents. */
const DAILY_GAS = "0.02 ETH";

/** For a public chain, the owner's and the guardian's keys never reach the disk in the clear. */
export async function makeWallet(terminal: Terminal, dir: string, chain: Chain, hre: Hre): Promise<NewWallet> {
  const question = "A new passphrase for the owner's and the guardian's keys";
  const passphrase = chain.isDevelopment ? undefined : await choosePassphrase(hre, question);
  if (passphrase === undefined && !chain.isDevelopment) {
    throw new FogaError("A wallet for a public chain needs a passphrase.", {
      next: "Run this in a terminal and choose one, or give it in FOGA_PASSPHRASE.",
    });
  }

  const wallet = await createWallet(dir, { passphrase });
  if (!wallet.isKept) {
    throw new FogaError(`${dir} cannot be written (${wallet.refusal}), and a lasting cell needs its keys kept.`, {
      next: "Name another folder with --wallet.",
    });
  }
  terminal.line(`Made a wallet in ${dir}. Back it up now: without it, what you send to the cell is lost.`);
  return wallet;
}

/** Writes the cell's file, waits for ether and bears the cell, as far as each is not done. Whether it opened the owner's key. */
export async function provideCell(terminal: Terminal, joining: Joining, hre: Hre): Promise<boolean> {
  const { options, folder, wallet, chain, endpoints } = joining;
  if (!existsSync(folder.cell)) await writeCellFile(joining);
  const { identity } = await loadConfig(folder.cell);
  if (identity.account !== undefined) return false;

  // Before the wait, so that nobody funds a key that they cannot open, and no prompt meets an empty chair.
  const owner =
    "keys" in wallet ? wallet.keys.owner : await walletKey(wallet.dir, "owner", () => askPassphrase(hre, "owner"));
  if (!chain.isDevelopment) await encryptColdKeys(wallet.dir, hre, terminal);

  const fund = (needed: bigint) =>
    awaitFunds(terminal, chain, { address: owner.address, needed }, options.noWait ? NO_PATIENCE : PATIENCE);
  if (!folder.record.isFunded) {
    // A development chain gives the owner its ether.
    await fund(options.minWei ?? (chain.isDevelopment ? 0n : MIN_FUNDS));
    await folder.note({ isFunded: true });
  }

  const onStep = (step: string) => terminal.line(`${step}...`);
  for (;;) {
    try {
      await bearCell({ configPath: folder.cell, keys: { owner }, endpoints, onStep });
      return true;
    } catch (error) {
      if (!(error instanceof FundsNeeded)) throw error;
      terminal.line(error.message);
      // With room for the price of gas to move, so that one transfer is enough.
      await fund(error.needed + error.needed / 10n);
    }
  }
}

function writeCellFile({ options: { source, listen, publicUrl }, folder, wallet, rpc }: Joining): Promise<void> {
  const overrides = {
    worldSource: isUrl(source) ? source : undefined,
    policy: { budget: { dailyGasWei: DAILY_GAS } },
    runtime: { http: { listen, publicUrl } },
  };
  const { cell: configPath, name, world } = folder;
  return newCell({ configPath, name, world, rpc, overrides, roles: wallet.addresses });
}
