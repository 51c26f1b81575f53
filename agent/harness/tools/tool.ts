import * as z from "zod";
import { FogaError } from "../../../core/errors.ts";
import type { Json } from "../../../core/formats/json.ts";
import { explainIssues } from "../../../core/formats/schema-issues.ts";
import type { Tool, ToolUse } from "../../models/model.ts";

export type Outcome = { output: Json; isError: boolean };

export type WorkerTool = Tool & {
  /** Whether the workspace needs a new fingerprint after it. */
  mayWrite: boolean;
  /** The input is whatever the model wrote. A `FogaError` is told to the model. */
  run(input: unknown, signal: AbortSignal): Promise<Outcome>;
};

/** The most of any one text that a model is shown. */
export const MAX_OUTPUT_BYTES = 16_000;

export function defineTool<Input extends z.ZodType>(tool: {
  name: string;
  description: string;
  input: Input;
  mayWrite?: boolean;
  run(input: z.output<Input>, signal: AbortSignal): Promise<Outcome>;
}): WorkerTool {
  const { name, description, input, mayWrite = false } = tool;
  return {
    name,
    description,
    inputSchema: z.toJSONSchema(input, { io: "input" }),
    mayWrite,
    async run(written, signal) {
      const parsed = input.safeParse(written, { reportInput: true });
      if (parsed.success) return tool.run(parsed.data, signal);
      throw new FogaError(`The input does not fit ${name}: ${explainIssues(input, parsed.error)}.`);
    },
  };
}

/** An unknown, malformed, refused or cancelled call is an error for the model to read, and the run goes on. */
export async function outcomeOf(tool: WorkerTool | undefined, use: ToolUse, signal: AbortSignal): Promise<Outcome> {
  if (!tool) return { output: `There is no tool ${use.name}.`, isError: true };
  try {
    return await tool.run(use.input, signal);
  } catch (error) {
    if (signal.aborted) return { output: "The call was cancelled. It may have done some of its work.", isError: true };
    if (error instanceof FogaError) return { output: error.message, isError: true };
    throw error;
  }
}
