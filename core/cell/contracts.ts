import type { Address } from "viem";
import { Contract, type Locate } from "../chain/contract.ts";
import { CellAccountAbi } from "../generated/abis/CellAccount.ts";
import { CellAccountFactoryAbi } from "../generated/abis/CellAccountFactory.ts";

export type CellAccount = Contract<typeof CellAccountAbi>;

export function cellContracts(locate: Locate) {
  const implementation = locate("cell/CellAccount", CellAccountAbi);
  return {
    implementation,
    factory: locate("cell/CellAccountFactory", CellAccountFactoryAbi),
    account: (address: Address): CellAccount => new Contract(implementation.reader, CellAccountAbi, address),
  };
}

export type CellContracts = ReturnType<typeof cellContracts>;
