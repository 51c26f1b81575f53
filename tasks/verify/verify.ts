import type { Address, Hex } from "viem";
import { faultOf } from "../../core/chain/faults.ts";
import type { Reader } from "../../core/chain/reader.ts";
import { takingTurns } from "../../core/turns.ts";
import type { Book } from "../../core/world/book.ts";
import { type Artifact, artifactOf, buildOfBundle } from "../../core/world/bundle.ts";
import { librariesIn, type Match, matchOf } from "../../core/world/code.ts";
import { compile } from "../bundle/solc.ts";
import { inputOf } from "../bundle/sources.ts";
import type { Sourcify } from "./sourcify.ts";

/** `creation` is the transaction that deployed it, where the address book knows. */
export type Target = { id: string; address: Address; contract: string; creation?: Hex; constructorArgs?: unknown[] };

type Status = Match | "already" | "missing" | "failed" | "error";
type Outcome = { status: Status; detail: string; libraries?: Record<string, Address> };
type Verified = Target & Outcome;

type Options = {
  reader: Reader;
  /** Without one it is a dry run. */
  sourcify?: Sourcify;
  /** Submit also what Sourcify has already. */
  force?: boolean;
  onVerified?(contract: Verified): void;
};

/** The public server limits how fast one client may ask. */
const AT_ONCE = 4;

export const isVerified = ({ status }: Outcome) => ["already", "exact_match", "match"].includes(status);

/** The contracts of a world that we built. */
export const targetsOf = ({ contracts }: Pick<Book, "contracts">): Target[] =>
  Object.entries(contracts).flatMap(([id, { address, contract, deployment, attached }]) =>
    attached ? [] : { id, address, contract, creation: deployment?.transactionHash, constructorArgs: deployment?.args },
  );

/** One contract's trouble does not stop the others. */
export function verifyContracts(targets: Target[], options: Options): Promise<Verified[]> {
  const inTurn = takingTurns(AT_ONCE);
  return Promise.all(
    targets.map(async (target) => {
      const outcome = await inTurn(() => verify(target, options)).catch(
        ({ message }: Error): Outcome => ({ status: "error", detail: faultOf({ message }).wording }),
      );
      const verified = { ...target, ...outcome };
      options.onVerified?.(verified);
      return verified;
    }),
  );
}

async function verify(target: Target, { reader, sourcify, force }: Options): Promise<Outcome> {
  const code = await reader.code(target.address);
  if (code === "0x") return { status: "missing", detail: "there is no code at this address" };
  if (sourcify && !force && (await sourcify.isVerified(target.address))) {
    return { status: "already", detail: "Sourcify has its source" };
  }

  const artifact = artifactOf(target.contract);
  if (!matchOf(artifact, code)) return { status: "failed", detail: `its code is not this build's ${target.contract}` };
  const outcome = await (sourcify ? submit(sourcify, artifact, target) : rehearse(artifact, code));
  return { ...outcome, libraries: librariesIn(artifact, code) };
}

async function rehearse(artifact: Artifact, code: Hex): Promise<Outcome> {
  const contracts = await compile(inputOf(artifact), artifact.inputSourceName);
  const compiled = contracts.find(({ contractName }) => contractName === artifact.contractName);
  const status = compiled && matchOf(compiled, code);
  if (status) return { status, detail: "its source compiles to the code on chain" };
  return { status: "failed", detail: "its source compiles to other code than is on chain" };
}

/**
 * Sourcify reads the constructor's arguments from the creation, and libraries from the code. Naming libraries in the
 * input would change the metadata, and so cost the exact match.
 */
async function submit(sourcify: Sourcify, artifact: Artifact, { address, creation }: Target): Promise<Outcome> {
  const contractName = `${artifact.inputSourceName}:${artifact.contractName}`;
  const job = await sourcify.verify({
    contractAddress: address,
    contractName,
    compilerInput: inputOf(artifact),
    compilerVersion: `v${buildOfBundle().longVersion}`,
    creationTxHash: creation,
  });
  const { success, message } = await sourcify.pollVerificationStatus(job, address, contractName);
  if (!success) return { status: "failed", detail: faultOf({ message }).wording };
  return {
    status: message.includes('"exact_match"') ? "exact_match" : "match",
    detail: "Sourcify accepted its source",
  };
}
