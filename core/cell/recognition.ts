import { type Address, concat } from "viem";
import { isSameHex } from "../formats/hex.ts";
import type { CellContracts } from "./contracts.ts";

/** Whether this code is a cell account's: a clone of the world's. Any contract can answer like one. */
export const isCellCode = ({ implementation }: CellContracts, code: string) =>
  isSameHex(code, cloneOf(implementation.address));

/** The runtime code of an ERC-1167 clone. */
export const cloneOf = (implementation: Address) =>
  concat(["0x363d3d373d3d3d363d73", implementation, "0x5af43d82803e903d91602b57fd5bf3"]);
