import { join } from "node:path";
import { CAPABILITIES } from "../../tasks/capabilities/lookup.ts";
import { capabilitiesPage } from "./capabilities.ts";
import { commandOf, takenOptions } from "./capability-options.ts";
import { commandsPage } from "./commands.ts";
import { configurationPage } from "./configuration.ts";
import { contractErrorsPage } from "./contract-errors.ts";
import { errorsPage } from "./errors.ts";
import { ROOT } from "./sources.ts";

/** Each generated file, with the text that it should have. */
export async function generatedFiles(): Promise<[path: string, text: string][]> {
  const taken = await takenOptions();
  const entries = CAPABILITIES.map((capability) => ({ capability, command: commandOf(capability, taken) }));
  const commands = Object.fromEntries(entries.map(({ capability, command }) => [capability.name, command]));
  const files = {
    "tasks/capabilities/commands.json": `${JSON.stringify(commands, null, 2)}\n`,
    "docs/capabilities.md": capabilitiesPage(entries),
    "docs/commands.md": commandsPage(),
    "docs/configuration.md": configurationPage(),
    "docs/errors.md": errorsPage(),
    "docs/contract-errors.md": contractErrorsPage(),
  };
  return Object.entries(files).map(([path, text]) => [join(ROOT, path), text]);
}
