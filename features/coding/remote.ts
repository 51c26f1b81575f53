import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import type { Repository } from "../../agent/harness/repository.ts";
import type { Verifier } from "../../agent/harness/verify.ts";
import { FogaError } from "../../core/errors.ts";
import { quote } from "../../core/formats/quote.ts";
import { createFetcher } from "../../core/net/fetcher.ts";
import type { Callee } from "../../node/access/envelope.ts";
import { type SignRequestParameters, signRequest } from "../../node/access/signing.ts";
import { filesToPublish } from "./publishing.ts";
import { packSnapshot } from "./snapshot.ts";
import { verification } from "./verify.ts";

type RemoteVerifierParameters = {
  /** Where the other cell's node is served, and who it is. */
  url: string;
  cell: Callee;
  signer: SignRequestParameters["signer"];
  repository: Repository;
  /** What it is not sent of the base commit. */
  exclude?: readonly string[];
};

const LIMITS = { timeoutMs: 120_000, maxBytes: 2 ** 20 };
const POLL_MS = 2000;
/** For its queue and its copy, beside the checks' own time. */
const SLACK_MS = 600_000;

const answer = z.union([
  z.object({ ok: z.literal(true), output: verification }),
  z.object({ gate: z.string().optional(), reason: z.string() }),
]);

/** A verifier that is another cell. It is sent the base commit's files and the patch, signed for that cell alone. */
export function remoteVerifier({ url, cell, signer, repository, exclude = [] }: RemoteVerifierParameters): Verifier {
  const target = new URL(`${url.replace(/\/+$/, "")}/api/code_verify`);
  const host = target.hostname.replace(/^\[|\]$/g, "");
  if (target.protocol !== "https:" && !["127.0.0.1", "::1", "localhost"].includes(host)) {
    throw new FogaError(`Over plain HTTP, anyone on the way to ${host} could read the code and forge the verdict.`, {
      next: "Give an https URL.",
    });
  }
  const send = createFetcher({ allow: [host] }).within(LIMITS);

  async function ask(body: string, signal?: AbortSignal) {
    const authorization = await signRequest({ signer, cell, request: { method: "POST", path: target.pathname, body } });
    const headers = { authorization, "content-type": "application/json" };
    const response = await send(target, { method: "POST", headers, body, signal, redirect: "error" });
    const { data } = answer.safeParse(await response.json().catch(() => undefined));
    return data ?? { reason: `It answered ${response.status}, and not as a cell does.` };
  }

  return {
    name: cell.account,

    async verify({ base, goal, checks, checkSeconds, protected: guarded }, patch, signal) {
      const files = await filesToPublish(repository, base, { publish: ["."], exclude });
      const snapshot = Buffer.from(packSnapshot(files)).toString("base64");
      const assignment = { goal, checks, checkSeconds, protected: guarded };
      // A new id each time, or a replacement would get the stored failure that it is there to mend.
      const body = JSON.stringify({ assignment, snapshot, patch, jobId: `verify-${randomUUID()}` });

      const deadline = Date.now() + checks.length * checkSeconds * 1000 + SLACK_MS;
      for (;;) {
        const said = await ask(body, signal);
        if ("output" in said) return said.output;
        if (said.gate !== "pending" || Date.now() > deadline) {
          throw new FogaError(`The verifier at ${target.host} gave no verdict: ${quote(said.reason)}`);
        }
        await sleep(POLL_MS, undefined, { signal });
      }
    },
  };
}
