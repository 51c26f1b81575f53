import { FogaError } from "../../core/errors.ts";
import { chainWithId } from "../../core/net/chains.ts";

type Environment = Record<string, string | undefined>;

/** The URL that the environment has for a chain. */
export function urlInEnvironment(chainId: number, env: Environment): string | undefined {
  const variable = chainWithId(chainId)?.variable;
  return (variable && env[variable]?.trim()) || env.FOGA_RPC_URL?.trim() || undefined;
}

/** The last resort, which is announced. */
export function publicEndpoint(chainId: number, say: (line: string) => void): string {
  const chain = chainWithId(chainId);
  if (chain === undefined) {
    throw new FogaError(`No endpoint is known for chain ${chainId}.`, { next: "Give its URL with --rpc." });
  }
  const [url] = chain.endpoints;
  say(`Using ${url}, which is open to all and may be slow. Set ${chain.variable} to use an endpoint of your own.`);
  return url;
}
