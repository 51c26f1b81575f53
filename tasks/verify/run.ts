import type { HardhatRuntimeEnvironment } from "hardhat/types/hre";
import type { Chain } from "../../core/chain/chain.ts";
import { bundleHash } from "../../core/world/bundle.ts";
import { EXIT, type Terminal } from "../terminal.ts";
import { openSourcify } from "./sourcify.ts";
import { isVerified, type Target, verifyContracts } from "./verify.ts";

export type VerifyArguments = { world?: string; server?: string; dryRun: boolean; force: boolean; json: boolean };

type Run = { hre: HardhatRuntimeEnvironment; terminal: Terminal; chain: Chain; worldId?: string; targets: Target[] };

/** Verifies, and reports each contract as it ends. */
export async function runVerification(args: VerifyArguments, { hre, terminal, chain, worldId, targets }: Run) {
  const named = args.server ?? hre.config.verify.sourcify.apiUrl;
  // The public server cannot see a local chain, and would take a fork for the chain that it copies.
  const dryRun = args.dryRun || (chain.isDevelopment && named === undefined);
  const sourcify = dryRun ? undefined : await openSourcify(chain.id, named);
  const server = sourcify ? new URL(sourcify.apiUrl).host : null;

  const what = targets.length === 1 ? "1 contract" : `${targets.length} contracts`;
  terminal.line(dryRun ? `Dry run: compiling ${what}. Nothing is submitted.` : `Submitting ${what} to ${server}.`);
  if (dryRun && !args.dryRun)
    terminal.line("This chain is local. To submit all the same, name a server with --server.");

  const width = Math.max(...targets.map(({ id }) => id.length));
  const contracts = await verifyContracts(targets, {
    reader: chain.reader,
    sourcify,
    force: args.force,
    onVerified(contract) {
      const { status, id, address, detail } = contract;
      const style = isVerified(contract) ? "green" : "red";
      terminal.line([status.padEnd(11), style], `  ${id.padEnd(width)}  ${address}  ${detail}`);
    },
  });

  const groups = Map.groupBy(contracts, ({ status }) => status);
  const summary = Object.fromEntries([...groups].map(([status, { length }]) => [status, length]));
  const ok = contracts.every(isVerified);
  terminal.line([[...groups].map(([status, { length }]) => `${length} ${status}`).join(", "), "bold"]);
  terminal.document({
    schema: "foga.sourcify/1",
    ok,
    worldId,
    chainId: chain.id,
    bundleHash: bundleHash(),
    dryRun,
    server,
    summary,
    contracts,
  });
  if (!ok) process.exitCode = EXIT.failedCheck;
}
