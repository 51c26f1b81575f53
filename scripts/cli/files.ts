import { CAPABILITIES } from "../../tasks/capabilities/lookup.ts";
import { commandOf, takenOptions } from "./commands.ts";
import { referencePage } from "./reference.ts";

const inProject = (path: string) => new URL(`../../${path}`, import.meta.url);

/** Each generated file, with the text that it should have. */
export async function generatedFiles(): Promise<[URL, string][]> {
  const taken = await takenOptions();
  const entries = CAPABILITIES.map((capability) => ({ capability, command: commandOf(capability, taken) }));
  const commands = Object.fromEntries(entries.map(({ capability, command }) => [capability.name, command]));
  return [
    [inProject("tasks/capabilities/commands.json"), `${JSON.stringify(commands, null, 2)}\n`],
    [inProject("docs/capabilities.md"), referencePage(entries)],
  ];
}
