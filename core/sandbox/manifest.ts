import * as z from "zod";
import { type Files, jsonOf, MANIFEST, quote, textOf } from "../packages/files.ts";
import { SkillError } from "./executor.ts";

/** The entry profile of a skill whose entry point is a JavaScript module for this sandbox. */
export const QUICKJS_PROFILE = "foga-quickjs-v1";

const Permission = z.enum(["chain", "input-files", "package-files"]);
export type Permission = z.infer<typeof Permission>;

const Manifest = z.object({
  name: z.string(),
  entrypoint: z.string(),
  "x-entry-profile": z.string().optional(),
  "x-foga/permissions": z.array(Permission).default([]),
});

/** What a package says should run, and with which permissions. */
export function programOf(files: Files) {
  const manifest = jsonOf(files, MANIFEST, Manifest);
  const { name, entrypoint } = manifest;
  if (manifest["x-entry-profile"] !== QUICKJS_PROFILE) {
    throw new SkillError("unsupported", `The skill ${quote(name)} has no code for this sandbox.`, {
      next: `Its manifest needs "x-entry-profile": "${QUICKJS_PROFILE}", and a JavaScript module as "entrypoint".`,
    });
  }

  const paths = [entrypoint, ...files.keys().filter((path) => /\.m?js$/.test(path))];
  const modules = new Map(paths.map((path) => [path, textOf(files, path)]));
  return { name, entrypoint, modules, permissions: manifest["x-foga/permissions"] };
}
