import { FogaError } from "../../../core/errors.ts";
import type { Json } from "../../../core/formats/json.ts";
import { quote } from "../../../core/formats/quote.ts";
import { configuredServer } from "../../../core/mcp/config.ts";
import { answerOf, withinTime } from "../../../core/sandbox/answer.ts";
import { type RunnableSkill, SkillError, type SkillExecutor } from "../../../core/sandbox/executor.ts";
import { declarationOf } from "../../../core/sandbox/manifest.ts";
import { takingTurns } from "../../../core/turns.ts";
import type { Cell } from "../../../node/cell.ts";

/** Each run may start a process. */
const inTurn = takingTurns(4);

/** Runs a skill that is one tool of a server in the operator's list. A run has a connection of its own. */
export function toolExecutor({ config, env }: Cell): SkillExecutor {
  async function targetOf({ files }: RunnableSkill) {
    const { name, tool } = declarationOf(files);
    if (tool === undefined) throw new FogaError(`The skill ${quote(name)} names no tool.`);
    return { name, tool: tool.name, server: await configuredServer(config.mcpServers, tool.server, env) };
  }

  return {
    check: async (skill) => void (await targetOf(skill)),

    async run(skill, { input, timeoutMs }) {
      const { name, tool, server } = await targetOf(skill);
      if (input?.constructor !== Object) throw new SkillError("unsupported", "A tool's input is a JSON object.");
      const { connectMcp } = await import("../../../core/mcp/client.ts");

      const { isError, text, structured } = await inTurn(() =>
        withinTime({ name, timeoutMs }, async (signal) => {
          const session = await connectMcp(server, { signal, timeoutMs });
          return session.call(tool, input as Record<string, Json>).finally(session.close);
        }),
      );
      if (isError) throw new SkillError("failed", `The skill ${quote(name)} failed: ${quote(text)}.`);
      return answerOf(name, JSON.stringify(structured ?? { text }));
    },
  };
}
