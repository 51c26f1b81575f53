import {
  type AbiParameter,
  type DecodeAbiParametersReturnType,
  encodeAbiParameters,
  type Hex,
  keccak256,
  type ParseAbiParameters,
  parseAbiParameters,
} from "viem";

type ValuesOf<Types extends string> = DecodeAbiParametersReturnType<
  Extract<ParseAbiParameters<Types>, readonly AbiParameter[]>
>;

/**
 * Solidity's `keccak256(abi.encode(...))`, of which the standards make their ids.
 *
 * @example
 * keccakAbi("uint256, address", [1n, registry]);
 */
export function keccakAbi<const Types extends string>(types: Types, values: ValuesOf<Types>): Hex {
  const parameters: readonly AbiParameter[] = parseAbiParameters<string>(types);
  return keccak256(encodeAbiParameters(parameters, values as readonly unknown[]));
}
