import { type Address, erc20Abi } from "viem";
import { ETHER } from "../cell/caps.ts";
import { Contract } from "../chain/contract.ts";
import { EndpointError } from "../chain/endpoints.ts";
import type { Reader } from "../chain/reader.ts";
import { FogaError } from "../errors.ts";

export const erc20At = (reader: Reader, address: Address) => new Contract(reader, erc20Abi, address);

/** What `holder` has of ether or of a token. */
export const balanceIn = (reader: Reader, asset: Address, holder: Address): Promise<bigint> =>
  asset === ETHER ? reader.balance(holder) : erc20At(reader, asset).read("balanceOf", [holder]);

/** There is no default: a wrong guess would misprice everything a millionfold or more. */
export async function decimalsOf(reader: Reader, token: Address): Promise<number> {
  return erc20At(reader, token)
    .read("decimals")
    .catch((cause) => {
      if (cause instanceof EndpointError) throw cause;
      throw new FogaError(`${token} does not tell its decimals, so it is no token that can be used.`, {
        next: "Check the address, and that it is this chain's.",
        cause,
      });
    });
}

/** What a token calls itself, if that is plain text. Anyone can call a token USDC, so it is only ever shown. */
export async function symbolOf(reader: Reader, token: Address): Promise<string | null> {
  const symbol = await erc20At(reader, token)
    .read("symbol")
    .catch((error) => (error instanceof EndpointError ? Promise.reject(error) : ""));
  return /^[\p{L}\p{N}\p{Sc}._+-]{1,32}$/u.test(symbol) ? symbol : null;
}
