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

const PATIENCE_MS = 600_000;

/**
 * The plugin's public function wants the project to have compiled the contract, and ours come compiled. So we take
 * its client and hand that the bundle's input. Without a server, the client's own default is the public one.
 */
export async function openSourcify(chainId: number, server?: string, patienceMs = PATIENCE_MS): Promise<Sourcify> {
  const apiUrl = server?.trim().replace(/\/+$/, "");
  if (apiUrl !== undefined && !/^https?:$/.test(URL.parse(apiUrl)?.protocol ?? "")) {
    throw new FogaError("The Sourcify server's URL does not begin with http:// or https://.", {
      next: "Give it whole, such as https://sourcify.dev/server.",
    });
  }
  const client = new URL("internal/sourcify.js", import.meta.resolve("@nomicfoundation/hardhat-verify"));
  const { Sourcify: Client }: { Sourcify: new (config: object) => Sourcify } = await import(client.href);
  return givingUpAfter(patienceMs, new Client({ chainId, apiUrl }));
}

/** The client asks about a pending job for ever, each time through this same method. */
function givingUpAfter(patienceMs: number, client: Sourcify): Sourcify {
  const poll = client.pollVerificationStatus.bind(client);
  const startedAt = new Map<string, number>();

  client.pollVerificationStatus = async (job, ...contract) => {
    const started = startedAt.get(job) ?? Date.now();
    startedAt.set(job, started);
    if (Date.now() - started <= patienceMs) return poll(job, ...contract);
    throw new FogaError(`Sourcify has not finished after ${patienceMs / 1000} s. Run this again later.`);
  };
  return client;
}
