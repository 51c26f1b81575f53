import { parseEther } from "viem";
import { FogaError } from "../../core/errors.ts";
import { keccakText, stringify } from "../../core/formats/json.ts";
import type { Job } from "../../core/store/jobs.ts";
import type { Refused, Success } from "../../node/catalog/answer.ts";
import type { Drills, Reply } from "./evidence.ts";
import { mintRequest } from "./terms.ts";

/** A day's budget has room for two of these, and not for three. */
const MINT = parseEther("0.0008");

/** Repeats a finished submission, alters it, and then mints three tenders at once, all over HTTP. */
export async function drillEntrance(
  url: string,
  apiKey: string,
  submission: Job | undefined,
): Promise<Pick<Drills, "repeated" | "altered" | "concurrent">> {
  async function post(capability: string, input: { jobId: string }): Promise<Reply> {
    const headers = { authorization: `Bearer ${apiKey}`, "content-type": "application/json" };
    const response = await fetch(`${url}/api/${capability}`, { method: "POST", headers, body: stringify(input) }).catch(
      (cause) => Promise.reject(new FogaError(`The node at ${url} did not answer ${capability}.`, { cause })),
    );
    const answer = (await response.json()) as Success | Refused;
    if (!answer.ok && answer.gate === "pending") return post(capability, input);

    const outcome = answer.ok
      ? { gate: null, txHash: answer.operations?.at(-1)?.txHash ?? null }
      : { gate: answer.gate, txHash: null };
    return { jobId: input.jobId, decisionId: answer.decisionId ?? null, ...outcome };
  }

  const resubmit = async (changes: object) =>
    submission ? post(submission.kind, { ...Object(submission.input), ...changes, jobId: submission.id }) : null;
  return {
    repeated: await resubmit({}),
    altered: await resubmit({ resultHash: keccakText("another result") }),
    concurrent: await Promise.all([1, 2, 3].map((serial) => post("tender_mint", mintRequest(MINT, `drill-${serial}`)))),
  };
}
