import { link, readdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { FogaError } from "../../../core/errors.ts";
import { saveJson, saveText } from "../../../core/files.ts";
import { readJsonFile } from "../../../core/formats/json-file.ts";
import { quote } from "../../../core/formats/quote.ts";
import { fogaHome } from "../../../core/places.ts";
import { artifact } from "./artifact.ts";

export const THIS_HOST = `${process.platform}-${process.arch}`;

export const contextSize = z
  .int()
  .min(2048)
  .max(2 ** 22);

const PROFILE = {
  noun: "a model profile",
  schema: z.strictObject({
    schema: z.literal("foga.model-profile/1"),
    host: z.string().trim().toLowerCase(),
    server: artifact,
    weights: artifact,
    contextSize,
  }),
  next: "Mend it, or remove the profile and add it again.",
};

/** All that decides how a local model behaves. */
export type Stack = z.output<typeof PROFILE.schema>;
export type Profile = Stack & { name: string };

export const profilesDir = () => join(fogaHome(), "profiles");
const pathOf = (name: string) => join(profilesDir(), `${name}.json`);
const defaultPath = () => join(profilesDir(), "default");

function nameOf(typed: string): string {
  const name = typed.trim().toLowerCase();
  if (/^[a-z0-9][a-z0-9._-]{0,63}$/.test(name)) return name;
  throw new FogaError(`${quote(typed)} cannot name a profile.`, { next: "Use up to 64 letters, digits and ._-" });
}

export async function profileNames(): Promise<string[]> {
  const files = await readdir(profilesDir()).catch(() => []);
  return files.flatMap((file) => /^([^.].*)\.json$/.exec(file)?.[1] ?? []).sort();
}

async function requireKnown(typed: string): Promise<string> {
  const [name, known] = [nameOf(typed), await profileNames()];
  if (known.includes(name)) return name;
  const next = known.length > 0 ? `The profiles are ${known.join(", ")}.` : "Pin one with `foga code profile add`.";
  throw new FogaError(`There is no profile ${name}.`, { next });
}

export async function readProfile(typed: string): Promise<Profile> {
  const name = await requireKnown(typed);
  const stack = await readJsonFile(pathOf(name), PROFILE);
  if (stack === undefined) throw new FogaError(`${pathOf(name)} leads to no file.`, { next: PROFILE.next });
  return { name, ...stack };
}

const taken = (name: string) =>
  new FogaError(`There is a profile ${name} already.`, { next: "Choose another name, or remove that one first." });

/** Saves what `pin` gives under a new name, which is checked before that long work begins. The first is the default. */
export async function addProfile(typed: string, pin: () => Promise<Stack>): Promise<Profile> {
  const name = nameOf(typed);
  if ((await profileNames()).includes(name)) throw taken(name);
  const stack = await pin();

  // A link is made whole or not at all, and never over another's file.
  const draft = `${pathOf(name)}.${process.pid}.tmp`;
  await saveJson(draft, stack);
  await link(draft, pathOf(name))
    .catch((error) => Promise.reject(error.code === "EEXIST" ? taken(name) : error))
    .finally(() => rm(draft));
  if ((await defaultProfileName()) === undefined) await selectProfile(name);
  return { name, ...stack };
}

export async function defaultProfileName(): Promise<string | undefined> {
  const name = (await readFile(defaultPath(), "utf8").catch(() => "")).trim();
  return (await profileNames()).includes(name) ? name : undefined;
}

export async function selectProfile(typed: string): Promise<string> {
  const name = await requireKnown(typed);
  await saveText(defaultPath(), `${name}\n`);
  return name;
}

/** Its files stay in the cache, where another profile may use them. */
export async function removeProfile(typed: string): Promise<string> {
  const name = await requireKnown(typed);
  await rm(pathOf(name));
  return name;
}
