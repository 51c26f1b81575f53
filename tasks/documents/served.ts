import { keccak256 } from "viem";
import type { Manifest } from "../../features/documents/build.ts";
import { FILES } from "../../features/documents/files.ts";
import { endpointsOf } from "../../features/documents/profile.ts";
import type { CellConfig } from "../../node/config.ts";

export type Served = { url: string; ok: boolean; detail: string };

const TIMEOUT_MS = 10_000;

/** Whether the cell's public URLs give the very bytes that were built. They are the operator's own URLs. */
export function fetchServed(config: CellConfig, files: Manifest["files"], timeoutMs = TIMEOUT_MS): Promise<Served[]> {
  const endpoints = endpointsOf(config);
  const urls = endpoints && {
    [FILES.registration]: endpoints.registration,
    [FILES.aid]: endpoints.aidDocument,
    [FILES.agentCard]: endpoints.agentCard,
  };
  return Promise.all(
    Object.entries(urls ?? {}).map(async ([file, url]) => {
      const fault = await faultOf(url, files[file], AbortSignal.timeout(timeoutMs)).catch((error: Error) =>
        error.name === "TimeoutError"
          ? `no answer within ${timeoutMs / 1000} s`
          : `cannot be reached (${causeOf(error)})`,
      );
      return { url, ok: fault === undefined, detail: fault ?? "served as built" };
    }),
  );
}

const causeOf = ({ message, cause }: Error) => (cause instanceof Error && cause.message) || message;

/** It reads no further than the built file is long. A redirect is a fault, since a stranger's reader may refuse it. */
async function faultOf(url: string, built: Manifest["files"][string] | undefined, signal: AbortSignal) {
  if (built === undefined) return "not built yet";

  const { status, body } = await fetch(url, { signal, redirect: "manual" });
  if (status !== 200 || body === null) {
    await body?.cancel();
    return `answers with status ${status}`;
  }

  let bytes = Buffer.alloc(0);
  for await (const chunk of body) {
    bytes = Buffer.concat([bytes, chunk]);
    if (bytes.length > built.bytes) break;
  }
  return keccak256(bytes) === built.hash ? undefined : "serves something other than the built file";
}
