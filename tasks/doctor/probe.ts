import { type Address, type Hex, isHex, numberToHex } from "viem";
import { z } from "zod";
import type { Chain } from "../../core/chain/chain.ts";
import { faultOf } from "../../core/chain/faults.ts";
import { Revert } from "../../core/chain/revert.ts";
import { FogaError } from "../../core/errors.ts";
import { readJsonFile } from "../../core/formats/json-file.ts";
import { takingTurns } from "../../core/turns.ts";

/** A key says all that was asked, so an answer can never be taken for that of another address or call. */
export type Request = { key: string; method: string; params: unknown[]; note?: string };

type Probe = { worldId: string; requests: Request[] };

export const CHAIN_ID: Request = { key: "chainId", method: "eth_chainId", params: [] };
export const BLOCK_NUMBER: Request = { key: "blockNumber", method: "eth_blockNumber", params: [] };

export const codeOf = (address: Address, note: string): Request => ({
  key: `code:${address}`,
  method: "eth_getCode",
  params: [address, "latest"],
  note,
});

export const callOf = (to: Address, data: Hex, note: string): Request => ({
  key: `call:${to}:${data}`,
  method: "eth_call",
  params: [{ to, data }, "latest"],
  note,
});

const resultsSchema = z.object({
  schema: z.literal("foga.probe-results/1"),
  worldId: z.string(),
  at: z.iso.datetime({ offset: true }),
  rpc: z.string().max(2000),
  results: z.record(z.string(), z.object({ result: z.unknown().optional(), error: z.unknown().optional() })),
});

export type Results = z.infer<typeof resultsSchema>;

export type Answer =
  { kind: "data"; data: Hex } | { kind: "revert" } | { kind: "unasked" } | { kind: "unanswered"; why: string };

export function answerTo({ key }: Request, { results }: Results): Answer {
  if (results[key] === undefined) return { kind: "unasked" };
  const { result, error } = results[key];
  if (isHex(result)) return { kind: "data", data: result.toLowerCase() as Hex };

  const { kind, wording } = faultOf(error ?? "its answer is not hexadecimal");
  return kind === "revert" ? { kind } : { kind: "unanswered", why: wording };
}

const AT_ONCE = 8;

/** Asks everything of one block. An endpoint that keeps failing ends the run: that says nothing of the world. */
export async function runProbe(chain: Chain, rpc: string, { worldId, requests }: Probe): Promise<Results> {
  const at = new Date().toISOString();
  const block = numberToHex(await chain.pin.poll());
  const inTurn = takingTurns(AT_ONCE);
  let failure: unknown;

  async function ask({ key, method, params }: Request) {
    if (failure) throw failure;
    if (key === BLOCK_NUMBER.key) return { result: block };
    try {
      return { result: await chain.request(method, ...params.map((param) => (param === "latest" ? block : param))) };
    } catch (error) {
      if (error instanceof Revert) return { error: { message: "execution reverted", data: error.data } };
      failure = error;
      throw error;
    }
  }

  const answers = await Promise.all(requests.map(async (each) => [each.key, await inTurn(() => ask(each))]));
  return { schema: "foga.probe-results/1", worldId, at, rpc, results: Object.fromEntries(answers) };
}

export async function readResults(path: string, worldId: string): Promise<Results> {
  const next = "Name what the relay printed for this world's probe.";
  const results = await readJsonFile(path, { noun: "the results of a probe", schema: resultsSchema, next });
  if (results === undefined) throw new FogaError(`${path} does not exist.`, { next });
  if (results.worldId !== worldId)
    throw new FogaError(`${path} is about ${results.worldId}, not ${worldId}.`, { next });

  // Another relay may have written its URL whole.
  return { ...results, rpc: URL.parse(results.rpc)?.host || results.rpc, at: new Date(results.at).toISOString() };
}
