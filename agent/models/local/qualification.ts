import { join } from "node:path";
import { z } from "zod";
import { saveJson } from "../../../core/files.ts";
import { sha256Jcs } from "../../../core/formats/json.ts";
import { readJsonFile } from "../../../core/formats/json-file.ts";
import { VERSION } from "../../../core/version.ts";
import { type Profile, profilesDir, type Stack } from "./profile.ts";
import { TRIALS } from "./trials.ts";

const RECORD = {
  noun: "the record of a qualification",
  schema: z.strictObject({
    schema: z.literal("foga.qualification/1"),
    at: z.iso.datetime(),
    results: z.array(z.strictObject({ trial: z.string(), isPassed: z.boolean(), detail: z.string() })),
  }),
  next: "Remove it, and run `foga code qualify` again.",
};

export type TrialResult = z.output<typeof RECORD.schema>["results"][number];
export type Standing = { isQualified: boolean; why: string };

/** A record is named by all that was tried together, so a change to any part leaves a profile without one. */
function recordPath({ host, server, weights, contextSize }: Stack): string {
  const whole = { host, server: server.sha256, weights: weights.sha256, contextSize, trials: TRIALS, foga: VERSION };
  return join(profilesDir(), "qualifications", `${sha256Jcs(whole).slice(2)}.json`);
}

/** The newest attempt stands, whether it passed or not. */
export const recordQualification = (stack: Stack, results: TrialResult[]) =>
  saveJson(recordPath(stack), { schema: "foga.qualification/1", at: new Date().toISOString(), results });

export async function standingOf(profile: Profile): Promise<Standing> {
  const record = await readJsonFile(recordPath(profile), RECORD);
  if (record === undefined) {
    return { isQualified: false, why: `\`code qualify\` has not tried ${profile.name} as it is now` };
  }
  const passed = TRIALS.filter(({ name }) => record.results.some(({ trial, isPassed }) => trial === name && isPassed));
  return {
    isQualified: passed.length === TRIALS.length,
    why: `${profile.name} passed ${passed.length} of ${TRIALS.length} trials on ${record.at.slice(0, 10)}`,
  };
}
