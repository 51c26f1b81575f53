import * as z from "zod";
import { MARKDOWN_PROFILE } from "../packages/defaults.ts";
import { type Files, jsonOf, MANIFEST } from "../packages/files.ts";
import { origin } from "./http.ts";

/** The entry profile of a skill whose entry point is a JavaScript or TypeScript module for the sandbox. */
export const QUICKJS_PROFILE = "foga-quickjs-v1";
/** That of a skill which is one tool of an MCP server. */
export const TOOL_PROFILE = "foga-mcp-tool-v1";

const Permission = z.enum(["chain", "input-files", "package-files", "http"]);
export type Permission = z.infer<typeof Permission>;

const JsonSchema = z.record(z.string(), z.json(), "expected a JSON Schema, as an object");
export type JsonSchema = z.infer<typeof JsonSchema>;

/** The members of a manifest that say how its skill runs. */
export const RunMembers = z.object({
  name: z.string(),
  entrypoint: z.string(),
  "x-entry-profile": z.string().default(MARKDOWN_PROFILE),
  "x-foga/permissions": z.array(Permission).default([]),
  "x-foga/hosts": z.array(origin).max(32).default([]),
  "x-foga/input-schema": JsonSchema.optional(),
  "x-foga/output-schema": JsonSchema.optional(),
  "x-foga/deterministic": z.boolean().default(false),
  "x-foga/tool": z.strictObject({ server: z.string().min(1), name: z.string().min(1) }).optional(),
});

const Declaration = RunMembers.transform((members) => ({
  name: members.name,
  entrypoint: members.entrypoint,
  profile: members["x-entry-profile"],
  permissions: members["x-foga/permissions"],
  hosts: members["x-foga/hosts"],
  inputSchema: members["x-foga/input-schema"],
  outputSchema: members["x-foga/output-schema"],
  /** Whoever runs it on the same input gets the same answer. The sandbox sees to that. */
  isDeterministic: members["x-foga/deterministic"],
  tool: members["x-foga/tool"],
}))
  .refine(({ permissions, hosts }) => permissions.includes("http") === hosts.length > 0, {
    path: ["x-foga/hosts"],
    error: "the permission http and a list of hosts go together",
  })
  .refine(({ profile, tool }) => (profile === TOOL_PROFILE) === (tool !== undefined), {
    path: ["x-foga/tool"],
    error: `the profile ${TOOL_PROFILE} and a tool go together`,
  })
  .refine(({ isDeterministic, profile, hosts }) => !isDeterministic || (profile === QUICKJS_PROFILE && !hosts[0]), {
    path: ["x-foga/deterministic"],
    error: "only code in the sandbox, without http, can be deterministic",
  });

export type Declaration = z.infer<typeof Declaration>;

const known = new WeakMap<Files, Declaration>();

/** What a package says should run, on what, and with which permissions. */
export function declarationOf(files: Files): Declaration {
  const declaration = known.get(files) ?? jsonOf(files, MANIFEST, Declaration);
  known.set(files, declaration);
  return declaration;
}
