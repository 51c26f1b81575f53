import { once } from "node:events";
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import type { Abi } from "viem";
import { FogaError } from "../../core/errors.ts";
import { modulePath } from "../../core/places.ts";
import { takingTurns } from "../../core/turns.ts";
import type { Artifact } from "../../core/world/bundle.ts";
import type { SolcInput } from "./sources.ts";

type Code = { object: string; linkReferences: Artifact["linkReferences"] };
type Contract = { abi: Abi; evm: { bytecode: Code; deployedBytecode: Code & Pick<Artifact, "immutableReferences"> } };
type Output = {
  errors?: { severity: string; message: string }[];
  contracts?: Record<string, Record<string, Contract>>;
};

export type Compiled = Omit<Artifact, "sourceName" | "inputSourceName" | "sourceHash" | "inputHash">;

/** Gives the contracts that one file of the input defines. */
export type Compile = (input: SolcInput, file: string) => Promise<Compiled[]>;

const OUTPUTS = [
  "abi",
  "evm.bytecode.object",
  "evm.bytecode.linkReferences",
  "evm.deployedBytecode.object",
  "evm.deployedBytecode.linkReferences",
  "evm.deployedBytecode.immutableReferences",
];

/** Each compiler holds several hundred megabytes. */
const inTurn = takingTurns(Math.min(availableParallelism(), 4));

/** A compiler takes a second to load, so it is kept. While idle it does not keep the process alive. */
const idle: Worker[] = [];

async function runSolc(input: object): Promise<Output> {
  const worker = idle.pop() ?? new Worker(modulePath("tasks/bundle/solc-worker"));
  worker.ref();
  worker.postMessage(JSON.stringify(input));
  const [output] = await once(worker, "message");
  worker.unref();
  idle.push(worker);
  return JSON.parse(output);
}

/** Runs the package's own solc, so nothing is downloaded. */
export const compile: Compile = async (input, file) => {
  const settings = { ...input.settings, outputSelection: { [file]: { "*": OUTPUTS } } };
  const { errors = [], contracts = {} } = await inTurn(() => runSolc({ ...input, settings }));
  const error = errors.find(({ severity }) => severity === "error");
  if (error) throw new FogaError(`${file} does not compile: ${error.message}`);

  return Object.entries(contracts[file] ?? {}).map(([contractName, { abi, evm }]) => ({
    contractName,
    abi,
    bytecode: `0x${evm.bytecode.object}`,
    deployedBytecode: `0x${evm.deployedBytecode.object}`,
    linkReferences: evm.bytecode.linkReferences,
    deployedLinkReferences: evm.deployedBytecode.linkReferences,
    immutableReferences: evm.deployedBytecode.immutableReferences,
  }));
};
