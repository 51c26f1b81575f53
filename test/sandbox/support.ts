import assert from "node:assert/strict";
import { join } from "node:path";
import { filesOf } from "../../core/packages/files.ts";
import { readFolder } from "../../core/packages/folder.ts";
import { packSkill } from "../../core/packages/skill.ts";
import { QUICKJS_PROFILE } from "../../core/sandbox/manifest.ts";
import { createQuickJsExecutor } from "../../core/sandbox/quickjs.ts";
import { SHIPPED_SKILLS_DIR } from "../../core/sandbox/shipped.ts";

export const executor = createQuickJsExecutor();

export const shipped = async (name) => packSkill(await readFolder(join(SHIPPED_SKILLS_DIR, name)));

/** A skill whose entry point is an async function of `input` and `host` with this body. */
export function skillOf(body, { permissions, files, manifest } = {}) {
  return packSkill(
    filesOf({
      "SKILL.md": "# Trial",
      "main.js": `export default async (input, host) => { ${body} };`,
      "manifest.json": JSON.stringify({
        schemaVersion: "1.0",
        name: "trial",
        skillVersion: "1.0.0",
        summary: "A trial.",
        entrypoint: "main.js",
        "x-entry-profile": QUICKJS_PROFILE,
        "x-foga/permissions": permissions,
        ...manifest,
      }),
      ...files,
    }),
  );
}

export const reportOf = async (skill, job) => (await executor.run(skill, { input: null, ...job })).report;

export const assertFault = (run, fault, message) => assert.rejects(run, { name: "SkillError", fault, message });
