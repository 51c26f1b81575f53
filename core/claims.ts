import { z } from "zod";

/**
 * What a statement rests on, from the firmest to the weakest:
 * - `observed`: our own code saw it happen;
 * - `derived`: a fixed rule gives it from what was observed;
 * - `interpreted`: it is somebody's reading or report, such as a model's, a tool's or another agent's;
 * - `speculative`: it is a guess, or a promise about the future.
 */
export const BASES = ["observed", "derived", "interpreted", "speculative"] as const;

export type Basis = (typeof BASES)[number];

export const claimSchema = z.object({ basis: z.enum(BASES), text: z.string() });

type Claim = z.output<typeof claimSchema>;

export const claim = (basis: Basis, text: string): Claim => ({ basis, text });
