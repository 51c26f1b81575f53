import { HardhatPluginError } from "hardhat/plugins";
import { messageOf } from "../../core/errors.ts";
import { PROGRAM } from "../invocation.ts";
import { createTerminal, failureOf } from "../terminal.ts";

/** Tells of whatever ended a command: the user's to mend, Hardhat's refusal, or a bug of ours. */
export function report(error: unknown, json: boolean): void {
  createTerminal(json).fail(failureOf(error) ?? hardhats(error) ?? bug(error));
}

function hardhats(error: unknown) {
  if (HardhatPluginError.isHardhatPluginError(error)) return { name: "HardhatError", reason: error.message };
  const isOwn = error instanceof Error && "formattedMessage" in error;
  return isOwn ? { name: "HardhatError", reason: String(error.formattedMessage).replace(/\s+/g, " ") } : undefined;
}

function bug(error: unknown) {
  const stderr = createTerminal(true);
  for (const line of (error instanceof Error && error.stack?.split("\n")) || []) stderr.line([line, "dim"]);
  const next = `This is a bug in FOGA. Report it with the lines above, and with what \`${PROGRAM} --version\` prints.`;
  return { name: "Bug", reason: messageOf(error), next };
}
