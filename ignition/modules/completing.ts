import {
  type ArgumentType,
  buildModule,
  type ContractFuture,
  type Future,
  FutureType,
  type IgnitionModule,
  isFuture,
} from "@nomicfoundation/ignition-core";
import type { Book } from "../../core/world/book.ts";
import { bundledArtifact } from "./bundled.ts";
import World from "./World.ts";

type Contract = ContractFuture<string>;

const modulesIn = (module: IgnitionModule): IgnitionModule[] =>
  [...module.submodules].flatMap(modulesIn).concat(module);

/**
 * The World module with the `known` contracts attached, and only the `wanted` ones deployed and set up. It is derived
 * from World, so the wiring is written once, and parameters keep the names of their own modules.
 */
export function completing(known: Book["contracts"], wanted: readonly string[]): IgnitionModule {
  const ids = new Map<Future, string>(Object.entries(World.results).map(([id, future]) => [future, id]));
  const isWanted = (future: Future) => wanted.includes(ids.get(future) ?? "");

  return buildModule("World", (m) => {
    const copies = new Map<Future, Future>();
    function copyOf(future: Future): Future {
      const made = copies.get(future) ?? copy(future);
      copies.set(future, made);
      return made;
    }
    const contractOf = (future: Future) => copyOf(future) as Contract;
    const argumentsOf = (args: ArgumentType[]) => args.map((arg) => (isFuture(arg) ? contractOf(arg) : arg));

    function copy(future: Future): Future {
      if (future.type === FutureType.CONTRACT_CALL) {
        const { contract, functionName, args, dependencies, id } = future;
        const after = [...dependencies].filter((other) => isFuture(other)).map(copyOf);
        const target = contractOf(contract) as Parameters<typeof m.call>[0];
        return m.call(target, functionName, argumentsOf(args), { id: id.replace(/\W/g, "_"), after });
      }

      const entry = known[ids.get(future) ?? ""];
      if (entry) return m.contractAt(entry.contract, bundledArtifact(entry.contract), entry.address);
      if (future.type === FutureType.LIBRARY_DEPLOYMENT) return m.library(future.contractName, future.artifact);
      if (future.type !== FutureType.CONTRACT_DEPLOYMENT) throw new Error(`${future.id} cannot be copied.`);

      const libraries = Object.entries(future.libraries).map(([name, library]) => [name, contractOf(library)]);
      const options = { libraries: Object.fromEntries(libraries) };
      return m.contract(future.contractName, future.artifact, argumentsOf(future.constructorArgs), options);
    }

    for (const future of modulesIn(World).flatMap(({ futures }) => [...futures])) {
      if (isWanted(future.type === FutureType.CONTRACT_CALL ? future.contract : future)) copyOf(future);
    }
    const deployed = [...ids].filter(([future]) => isWanted(future));
    return Object.fromEntries(deployed.map(([future, id]) => [id, contractOf(future)]));
  });
}
