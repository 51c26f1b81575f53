import type { Hex } from "viem";
import { z } from "zod";
import { FogaError } from "../../errors.ts";
import type { StandingContracts } from "./contracts.ts";
import { levelMaskOf, SCHEME_TYPE } from "./descriptors.ts";
import { committedDocument } from "./documents.ts";
import { BindingKind, ResultKind, SchemeMode } from "./enums.ts";

/** Looser than the published schema, which descriptors in use fail in members that decide nothing. */
const Descriptor = z.looseObject({
  type: z.literal(SCHEME_TYPE),
  name: z.string(),
  description: z.string().optional(),
  mode: z.string(),
  binding: z.string(),
  result: z.looseObject({ kind: z.string(), codes: z.record(z.string(), z.string()).optional() }),
  levels: z.record(z.string(), z.looseObject({ label: z.string() })).optional(),
});

/**
 * A scheme as the chain has it. `descriptor` is there only if it is inline, hashes to what was registered and agrees
 * with the chain; otherwise `problem` says why not.
 */
export async function readScheme({ schemes }: Pick<StandingContracts, "schemes">, schemeId: Hex) {
  const record = await schemes.read("getScheme", [schemeId]);
  const scheme = {
    ...record,
    mode: SchemeMode.nameOf(record.mode),
    binding: BindingKind.nameOf(record.binding),
    resultKind: ResultKind.nameOf(record.resultKind),
  };

  try {
    const descriptor = await committedDocument(scheme.schemeURI, scheme.schemeHash, Descriptor);
    const agreement = {
      mode: descriptor.mode === scheme.mode,
      binding: descriptor.binding === scheme.binding,
      "result kind": descriptor.result.kind === scheme.resultKind,
      levels: levelMaskOf(descriptor) === scheme.levelMask,
    };
    const [disputed] = Object.entries(agreement).find(([, agrees]) => !agrees) ?? [];
    if (disputed) throw new FogaError(`The descriptor and the chain disagree on the scheme's ${disputed}.`);
    return { ...scheme, descriptor, problem: null };
  } catch (error) {
    if (!(error instanceof FogaError)) throw error;
    return { ...scheme, descriptor: null, problem: error.message };
  }
}
