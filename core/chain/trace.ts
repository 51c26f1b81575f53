import type { Address, Hex } from "viem";
import type { Chain } from "./chain.ts";
import { type CallRequest, toRpcCall } from "./reader.ts";

type Frame = { type: string; from: Address; to: Address; error?: string; output?: Hex; calls?: Frame[] };

/** The contract that raised a call's error, as opposed to those that passed it on. It needs `debug_traceCall`. */
export async function raiserOf(chain: Chain, call: CallRequest): Promise<Address> {
  let frame = await chain.request<Frame>("debug_traceCall", toRpcCall(call), "latest", { tracer: "callTracer" });
  for (let inner = passedOn(frame); inner !== undefined; inner = passedOn(frame)) frame = inner;
  // A library or a clone's implementation runs as the contract that called it.
  return frame.type === "DELEGATECALL" ? frame.from : frame.to;
}

function passedOn({ calls, output = "0x" }: Frame): Frame | undefined {
  const last = calls?.at(-1);
  const failure = last?.error === undefined ? undefined : last.output?.slice(2);
  return failure && output.includes(failure) ? last : undefined;
}
