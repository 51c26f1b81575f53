import type { Address, Hex } from "viem";
import { FogaError } from "../../core/errors.ts";
import type { SolcInput } from "../bundle/sources.ts";

/** hardhat-verify's client of Sourcify's v2 API. */
export type Sourcify = {
  apiUrl: string;
  isVerified(address: Address): Promise<boolean>;
  verify(request: {
    contractAddress: Address;
    compilerInput: SolcInput;
    contractName: string;
    compilerVersion: string;
    creationTxHash?: Hex;
  }): Promise<string>;
  pollVerificationStatus(job: string, address: Address, name: string): Promise<{ success: boolean; message: string }>;
};

/**
 * The plugin's public function wants the project to have compiled the contract, and ours come compiled. So we take
 * its client and hand that the bundle's input. Without a server, the client's own default is the public one.
 */
export async function openSourcify(chainId: number, server?: string): Promise<Sourcify> {
  const apiUrl = server?.trim().replace(/\/+$/, "");
  if (apiUrl !== undefined && !/^https?:$/.test(URL.parse(apiUrl)?.protocol ?? "")) {
    throw new FogaError("The Sourcify server's URL does not begin with http:// or https://.", {
      next: "Give it whole, such as https://sourcify.dev/server.",
    });
  }
  const client = new URL("internal/sourcify.js", import.meta.resolve("@nomicfoundation/hardhat-verify"));
  const { Sourcify } = await import(client.href);
  return new Sourcify({ chainId, apiUrl });
}
