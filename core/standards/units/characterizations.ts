import type { Hex } from "viem";
import * as z from "zod";
import { type Json, keccakText } from "../../formats/json.ts";
import { type AssertionInput, AssertionKind, assertionInput } from "./assertions.ts";
import type { UnitsContracts } from "./contracts.ts";
import type { UnitDefinition } from "./definitions.ts";
import { aufDocument } from "./documents.ts";
import { faultsAmong } from "./faults.ts";
import { checked, readStatement, subject, versionIn } from "./statements.ts";
import { readUnit } from "./units.ts";

const PROFILE = keccakText("auf:characterization:v1@1");
const CHIP = "auf:structure:chip@1";
const CREDIT = "auf:application:credit@1";
const CIRCUIT = "auf:model:financial-circuit@1";

const ROLES = ["source", "sink", "conductor", "damping", "container", "pledge", "valve", "control"] as const;
const NEED_A_MECHANISM: readonly string[] = ["source", "sink", "damping", "pledge"];

const scope = z.union([
  z.looseObject({ type: z.literal("unit") }),
  z.looseObject({ type: z.enum(["port", "element"]), id: z.string() }),
]);

/** A model or an application. Its profile's members may stand beside `profile` or under `parameters`. */
const profiled = z.looseObject({ profile: z.string(), parameters: z.looseObject({}).optional() });

const schema = aufDocument("characterization", {
  subject,
  roles: z.array(z.looseObject({ role: z.enum(ROLES), scope, mechanism: z.json().optional() })).optional(),
  structure: z.looseObject({ profile: z.string() }).optional(),
  models: z.array(profiled).optional(),
  applications: z.array(profiled).optional(),
  knowledge: z
    .looseObject({ status: z.enum(["classified", "unclassified", "insufficient-evidence", "not-applicable"]) })
    .optional(),
});

type Characterization = z.infer<typeof schema>;

/**
 * A characterization as `assertStatement` takes it. It refuses one that breaks a rule or a recommendation.
 *
 * @example
 * const knowledge = { status: "unclassified" };
 * characterizationInput({ subject: await subjectOf(world.units, unit), knowledge }, definition);
 */
export function characterizationInput(members: Record<string, Json>, definition: UnitDefinition): AssertionInput {
  const document = { auf: "1.0", kind: "characterization", ...members };
  const read = checked(document, schema, (each) => [...profileFaults(each, definition), ...adviceOn(each)]);
  return assertionInput(AssertionKind.Characterization, versionIn(read.subject), PROFILE, document);
}

/** Anyone's characterization, with the rules that it breaks as `faults` and the recommendations as `advice`. */
export async function readCharacterization(units: UnitsContracts, assertionId: Hex) {
  const expected = { kind: AssertionKind.Characterization, schema, profileId: PROFILE };
  const statement = await readStatement(units, assertionId, expected);
  const { document, assertion, faults } = statement;
  if (document === null) return { ...statement, advice: [] };

  const { definition } = await readUnit(units, assertion);
  return { ...statement, faults: [...faults, ...profileFaults(document, definition)], advice: adviceOn(document) };
}

const adviceOn = ({ roles = [], structure, knowledge }: Characterization) =>
  faultsAmong({
    "it states no roles, structure or knowledge": roles.length === 0 && !structure && !knowledge,
    "a source, sink, damping or pledge names no mechanism": roles.some(
      ({ role, mechanism }) => NEED_A_MECHANISM.includes(role) && !mechanism,
    ),
  });

function profileFaults(document: Characterization, definition: UnitDefinition | null): string[] {
  const { roles = [], structure, models = [], applications = [] } = document;
  const lacks = (entries: typeof models, profile: string, members: string[]) =>
    entries.some(
      (entry) => entry.profile === profile && members.some((name) => !(entry[name] ?? entry.parameters?.[name])),
    );
  const hasRole = ({ id }: { id: string }) => roles.some(({ scope }) => scope.type === "port" && scope.id === id);
  const isChip = structure?.profile === CHIP;

  return faultsAmong({
    "a chip needs a readable definition that lists its elements": isChip && !definition?.elements.length,
    "a chip needs a role for each port": isChip && definition?.ports.every(hasRole) === false,
    "credit needs terms, inputs, a rule and a downgrade": lacks(applications, CREDIT, [
      "terms",
      "inputs",
      "rule",
      "downgrade",
    ]),
    "a circuit needs variables, elements and premises": lacks(models, CIRCUIT, ["variables", "elements", "premises"]),
  });
}
