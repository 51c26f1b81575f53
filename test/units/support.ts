import { readdirSync } from "node:fs";
import { Ajv2020 } from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import { keccakText } from "../../core/formats/json.ts";
import { unitsContracts } from "../../core/standards/units/contracts.ts";
import { registeredUnitIds, registerUnit } from "../../core/standards/units/units.ts";
import Units from "../../ignition/modules/Units.ts";
import { startChain } from "../support/chain.ts";
import { published, publishedPath } from "../support/vectors.ts";

export const HASH = keccakText("a definition");

export async function startUnits() {
  const chain = await startChain();
  return { chain, units: unitsContracts(await chain.deployModule(Units)) };
}

export async function registered(units, wallet, definition) {
  const [unitId] = registeredUnitIds(units, await wallet.do(registerUnit(units, definition)));
  return { unitId, version: 1 };
}

/** What the published schema of this name finds wrong with a document. */
export function schemaErrors(name, document) {
  const schemas = readdirSync(publishedPath(8454, "vectors", "schemas"));
  const ajv = new Ajv2020({
    strict: false,
    schemas: schemas.map((file) => published(8454, "vectors", "schemas", file)),
  });
  addFormats(ajv).validate(`urn:auf:v1:${name}.schema.json`, JSON.parse(JSON.stringify(document)));
  return ajv.errors ?? [];
}
