import { createReadStream } from "node:fs";
import { text } from "node:stream/consumers";
import { FogaError } from "../../../core/errors.ts";
import { openModel } from "../open.ts";
import { nameOf, type Wanted } from "./artifact.ts";
import { type CacheOptions, obtain } from "./cache.ts";
import { type Profile, type Stack, THIS_HOST } from "./profile.ts";
import { startServer } from "./server.ts";
import { isArchive, serverIn } from "./unpack.ts";

type Parts = { server: Wanted; weights: Wanted; contextSize: number };

/** A reply of a few thousand tokens takes minutes without a graphics card. */
const REPLY_SECONDS = 900;

/** The server comes first, so that a mistake in it shows before gigabytes are fetched. */
async function provide(parts: Parts, options: CacheOptions) {
  const server = await obtain(parts.server, options);
  const program = isArchive(nameOf(parts.server)) ? await serverIn(server, options) : server.path;
  const weights = await obtain(parts.weights, options);

  if ((await text(createReadStream(weights.path, { end: 3 }))) === "GGUF") return { server, program, weights };
  throw new FogaError(`${nameOf(parts.weights)} is not a GGUF file.`, { next: "Pin weights that llama.cpp loads." });
}

/** Gets both files and sees that they start together. What was not given of their sizes and digests is measured. */
export async function pinStack(parts: Parts, options: CacheOptions = {}): Promise<Stack> {
  const { contextSize } = parts;
  const { server, program, weights } = await provide(parts, options);
  await (await startServer({ program, weights: weights.path, contextSize })).close();
  return {
    schema: "foga.model-profile/1",
    host: THIS_HOST,
    server: { source: parts.server.source, size: server.size, sha256: server.sha256 },
    weights: { source: parts.weights.source, size: weights.size, sha256: weights.sha256 },
    contextSize,
  };
}

/**
 * A profile's model, served until it is closed or the process ends.
 *
 * @example
 * const { model, close } = await serveProfile(await readProfile("small"));
 * const reply = await model.respond(prompt, signal).finally(close);
 */
export async function serveProfile(profile: Profile, options: CacheOptions = {}) {
  const { name, host, contextSize } = profile;
  if (host !== THIS_HOST) {
    throw new FogaError(`The profile ${name} pins a server for ${host}, and this machine is ${THIS_HOST}.`, {
      next: "Add a profile with a server for this machine.",
    });
  }
  const { program, weights } = await provide(profile, options);
  const { baseUrl, apiKey, close } = await startServer({ program, weights: weights.path, contextSize });
  const settings = { provider: "openai-compatible", model: name, baseUrl, timeoutSeconds: REPLY_SECONDS } as const;
  return { model: await openModel(settings, { OPENAI_API_KEY: apiKey }), close };
}
