import { z } from "zod";
import { claim, claimSchema } from "../../core/claims.ts";

export const timeoutSeconds = z.int().min(1).max(3600).default(60).describe("When it is stopped");

export const rollback = z
  .string()
  .trim()
  .min(1)
  .max(500)
  .optional()
  .describe("How to undo it, where your lease asks for that");

export const claims = z.array(claimSchema).describe("What can be said of it, each with what it rests on");

export const rollbackClaims = (plan?: string) =>
  plan === undefined ? [] : [claim("speculative", `The caller says that it can be undone: ${plan}`)];
