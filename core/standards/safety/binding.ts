import { type Hex, numberToHex, zeroHash } from "viem";
import { inlineUri } from "../../formats/data-uri.ts";
import { keccakJcs } from "../../formats/json.ts";
import type { ParametersDocument } from "./schema.ts";
import { type BindingInput, Enforcement, maskOf } from "./types.ts";

/** The salt of an adopter's first binding for a subject, scope and version is 1; each further one needs another. */
export const saltOf = (serial: bigint): Hex => numberToHex(serial, { size: 32 });

/** The input that adopts a parameters document inline. All that both of them state is taken from the document. */
export function bindingInputOf(
  document: ParametersDocument,
  terms: Pick<BindingInput, "specRegistry" | "interveners"> & Partial<Pick<BindingInput, "salt">>,
): BindingInput {
  const { specId, version, contentHash } = document.specification;
  return {
    subjectKey: document.subject.key,
    scopeKey: document.scope.key,
    specId,
    version,
    contentHash,
    paramsHash: keccakJcs(document),
    paramsLocator: inlineUri(document),
    authorityRef: keccakJcs(document.authorityBasis),
    enforcement: maskOf(
      Enforcement,
      document.mechanisms.map(({ location }) => location),
    ),
    validFrom: 0n,
    validUntil: 0n,
    parentBindingId: zeroHash,
    salt: saltOf(1n),
    ...terms,
  };
}
