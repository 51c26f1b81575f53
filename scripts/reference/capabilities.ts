import type { Capability } from "../../node/capability.ts";
import { wireSchemasOf } from "../../node/catalog/schemas.ts";
import type { Command } from "../../tasks/capabilities/command.ts";
import { flagOf } from "../../tasks/options.ts";
import { code, page, table } from "./markdown.ts";

type Entry = { capability: Capability; command: Command };

const INTRODUCTION = `# Capabilities

Everything that a cell does is a capability. The command line, the HTTP API, MCP and A2A reach the same ones, through
the same gates.

\`\`\`sh
foga cell list                                  # all of them; --public for those that anyone may use
foga cell schema tender_submit                  # what one takes and gives, in JSON Schema
foga cell tender_inspect --token-id 7
foga cell tender_fund --token-id 7 --amount-wei "0.001 ETH" --mode simulate
foga cell guardian_suspend --reason "The server was broken into" --restrictions fullStop
\`\`\`

| Option | Meaning |
|---|---|
| \`--<field>\` | One field. Lists have commas, and objects are JSON. A field with the name of another option is \`--field-<name>\` |
| \`--args\` | Any of the fields, as one JSON object |
| \`--job-id\` | For a write: names the work. The same id and input always get the same answer, and never act twice |
| \`--mode\` | For a write: \`act\` sends, and is the default; \`simulate\` only asks the gates; \`build\` gives calls for another to sign |
| \`--cell\`, \`--rpc\`, \`--wallet\` | The cell's file, its chain and its keys. Only an act loads a key, and only its signer's |
| \`--caller\`, \`--level\` | Be another caller, such as \`key:agent\` or \`anonymous\`, to see what it sees |
| \`--json\` | Print the whole answer as JSON, with amounts in wei |

[Errors](errors.md) explains each refusal and exit code.

A \`read\` changes nothing. An \`act\` is signed by the operator. An \`admin\` capability needs the owner's or the guardian's
key, and is on the command line only. Visibility says who may call: anyone (\`public\`), a known caller, who sees only its
own records (\`caller\`), or whoever runs the cell (\`operator\`). One in a [group](cells.md#tool-groups) is there only once the
owner has opened that group.`;

const actionOf = (capability: Capability) =>
  capability.action === "admin" ? `admin (${capability.signer})` : capability.action;

export function capabilitiesPage(entries: readonly Entry[]): string {
  const index = entries.map(({ capability }) => {
    const { name, visibility, group = "", title } = capability;
    return [`[${code(name)}](#${name})`, actionOf(capability), visibility, group, title];
  });
  return page([
    INTRODUCTION,
    table(["Capability", "Action", "Visibility", "Group", "What it does"], index),
    ...entries.flatMap(section),
  ]);
}

function section({ capability, command }: Entry): string[] {
  const fields = Object.entries(command.options).flatMap(([option, { field, description }]) =>
    field === undefined || field === "jobId" ? [] : [[code(field), code(flagOf(option)), description]],
  );
  const { output } = wireSchemasOf(capability);
  const { properties = {} } = output.anyOf?.[0] ?? output;
  return [
    `## ${capability.name}`,
    capability.description,
    ...(fields.length > 0 ? [table(["Field", "Option", "Meaning"], fields)] : []),
    `Gives ${Object.keys(properties).map(code).join(", ")}.`,
  ];
}
