import { z } from "zod";
import type { Progress } from "../../agent/models/local/artifact.ts";
import { contextSize, defaultProfileName, readProfile } from "../../agent/models/local/profile.ts";
import { type Standing, standingOf } from "../../agent/models/local/qualification.ts";
import { serveProfile } from "../../agent/models/local/stack.ts";
import type { Model } from "../../agent/models/model.ts";
import { openModel } from "../../agent/models/open.ts";
import { FogaError } from "../../core/errors.ts";
import { optionValue } from "../cell/arguments.ts";
import { PROGRAM } from "../invocation.ts";
import { grouped, type Terminal } from "../terminal.ts";
import type { modelOptions } from "./model-options.ts";

type ModelArguments = Partial<Record<(typeof modelOptions)[number]["name"], string>>;
type ChosenModel = { model: Model & { profile?: string }; standing: Standing; close(): Promise<void> };

const OUTSIDE_REPLY_SECONDS = 300;
const PROGRESS_MS = 3000;

const provider = z
  .string()
  .trim()
  .toLowerCase()
  .pipe(z.enum(["anthropic", "openai-compatible"]));

export const contextSizeOf = (typed?: string) =>
  optionValue("--context-size", z.coerce.number().pipe(contextSize), typed);

/** The model that a command's options name: an outside one, or else a profile's, which is served until `close`. */
export async function chooseModel(args: ModelArguments, terminal: Terminal): Promise<ChosenModel> {
  const isOutside = [args.model, args.modelName, args.baseUrl].some((given) => given !== undefined);
  const chosen = await (isOutside ? outsideModel(args) : localModel(args, terminal));
  const { isQualified, why } = chosen.standing;
  terminal.line(`Model ${chosen.model.name}: `, standingLabel(isQualified), ` (${why}).`);
  return chosen;
}

export const standingLabel = (isQualified: boolean): Parameters<Terminal["line"]>[number] =>
  isQualified ? ["qualified", "green"] : ["unqualified", "yellow"];

async function outsideModel(args: ModelArguments): Promise<ChosenModel> {
  const { modelName: model, baseUrl } = args;
  if (args.profile !== undefined || args.contextSize !== undefined) {
    throw new FogaError("Both a local model and an outside one are named.", {
      next: "Give --profile and --context-size, or --model, --model-name and --base-url.",
    });
  }
  const named = optionValue("--model", provider, args.model) ?? "openai-compatible";
  if (named === "anthropic" && baseUrl !== undefined) {
    throw new FogaError("--base-url is for openai-compatible alone.", { next: "Set ANTHROPIC_BASE_URL." });
  }
  return {
    model: await openModel({ provider: named, model, baseUrl, timeoutSeconds: OUTSIDE_REPLY_SECONDS }, process.env),
    standing: { isQualified: false, why: "an outside endpoint can change what it serves" },
    close: async () => {},
  };
}

async function localModel(args: ModelArguments, terminal: Terminal): Promise<ChosenModel> {
  const pinned = await profileNamed(args.profile);
  const profile = { ...pinned, contextSize: contextSizeOf(args.contextSize) ?? pinned.contextSize };
  const standing =
    profile.contextSize === pinned.contextSize
      ? await standingOf(profile)
      : { isQualified: false, why: "--context-size overrides the profile" };
  const { model, close } = await serveProfile(profile, { cacheDir: args.cacheDir, onProgress: progressOn(terminal) });
  return { model: { ...model, profile: profile.name }, standing, close };
}

export async function profileNamed(typed: string | undefined) {
  const name = typed ?? (await defaultProfileName());
  if (name !== undefined) return readProfile(name);
  throw new FogaError("No model is named, and there is no default profile.", {
    next: `Pin a local model with \`${PROGRAM} code profile add\`, or give --model and --model-name.`,
  });
}

/** A line when each file begins, and then one every few seconds. */
export function progressOn(terminal: Terminal): Progress {
  const megabytes = (bytes: number) => grouped(Math.ceil(bytes / 1e6));
  let last = { what: "", at: 0 };
  return ({ doing, name, done, total }) => {
    const what = `${doing} ${name}`;
    if (what === last.what && Date.now() < last.at + PROGRESS_MS) return;
    last = { what, at: Date.now() };
    terminal.line(`${what}: ${megabytes(done)}${total ? ` of ${megabytes(total)}` : ""} MB`);
  };
}
