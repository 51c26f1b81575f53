import { type Hex, zeroHash } from "viem";
import { z } from "zod";
import { unlessReverted } from "../../core/chain/revert.ts";
import { FogaError } from "../../core/errors.ts";
import { attest, registerScheme, revoke } from "../../core/flows/standing.ts";
import { readAssertion } from "../../core/standards/standing/assertions.ts";
import { attestedDescriptor, ladder } from "../../core/standards/standing/descriptors.ts";
import { readScheme } from "../../core/standards/standing/schemes.ts";
import { accountSubject } from "../../core/standards/standing/subjects.ts";
import { DAY } from "../../core/time.ts";
import { write } from "../../node/capability.ts";
import type { Cell } from "../../node/cell.ts";
import { address, hash, integer } from "../../node/fields.ts";
import { recurring } from "../../node/recurring.ts";
import { sent, sentBy, unsent } from "../../node/sent.ts";

const words = (most: number) => z.string().trim().min(1).max(most);

export async function requireScheme({ world }: Cell, schemeId: Hex, mode: "attested" | "proved") {
  const scheme = await unlessReverted(readScheme(world.standing, schemeId));
  if (scheme === null) throw new FogaError(`There is no scheme ${schemeId}.`);
  if (scheme.mode !== mode) throw new FogaError(`The scheme ${schemeId} is ${scheme.mode}, and not ${mode}.`);
  return scheme;
}

export const standingRegister = write({
  name: "standing_register",
  title: "Register a scheme of standing",
  description:
    "Publishes a ladder of levels under which anyone can attest, and which this cell controls. Use it once, if no " +
    "existing scheme says what you want to vouch for. Then standing_attest.",
  ercs: [8419],
  visibility: "operator",
  input: z.strictObject({
    name: words(100).describe("The scheme's name"),
    description: words(1000).describe("What a level under it says"),
    levels: z.array(words(64)).min(1).max(16).describe('The labels of level 1 and up. Level 0 is "none"'),
  }),
  output: z.object({ schemeId: hash, ...sent }),

  plan: async ({ name, description, levels }) => ({ terms: { name, description, levels }, effects: {} }),

  flow({ levels, ...about }, { by, cell }) {
    const descriptor = attestedDescriptor({ ...about, dimensions: ["behavioral"], ...ladder(["none", ...levels]) });
    return registerScheme(by, cell.world.standing, descriptor);
  },

  conclude: async (_, done) => ({ schemeId: done.outcome, ...sentBy(done) }),
  preview: (_, { jobId }) => ({ schemeId: zeroHash, ...unsent(jobId) }),
});

export const standingAttest = write({
  name: "standing_attest",
  title: "Vouch for another account",
  description:
    "Records this cell's word that an account has a level under a scheme, in place of its last word on it. Others " +
    "may let that account act on the strength of it. kya_check shows it, and standing_revoke takes it back.",
  ercs: [8419],
  visibility: "operator",
  input: z.strictObject({
    subject: address.describe("The account to vouch for"),
    schemeId: hash.describe("An attested scheme"),
    level: z.int().min(0).max(255).describe("One of the scheme's levels"),
    days: z.int().min(1).max(3650).default(90).describe("For how long it counts"),
  }),
  output: z.object({ assertionId: hash, expiresAt: integer, ...sent }),
  jobIdOf: recurring("standing_attest"),

  async plan({ subject, schemeId, level, days }, { cell }) {
    if (subject === cell.address) throw new FogaError("A cell does not vouch for itself.");
    const { levelMask } = await requireScheme(cell, schemeId, "attested");
    if (!((levelMask >> BigInt(level)) & 1n)) throw new FogaError(`The scheme has no level ${level}.`);

    const expiresAt = (await cell.chain.now()) + BigInt(days) * DAY;
    return { terms: { subject: accountSubject(cell.chain.id, subject), schemeId, level, expiresAt }, effects: {} };
  },

  flow: (attestation, { by, cell }) => attest(by, cell.world.standing, attestation),
  conclude: async ({ expiresAt }, done) => ({ assertionId: done.outcome, expiresAt, ...sentBy(done) }),
  preview: ({ expiresAt }, { jobId }) => ({ assertionId: zeroHash, expiresAt, ...unsent(jobId) }),
});

export const standingRevoke = write({
  name: "standing_revoke",
  title: "Take back an attestation",
  description: "Revokes an assertion that this cell made, or that was made under a scheme which it controls.",
  ercs: [8419],
  visibility: "operator",
  isWayOut: true,
  input: z.strictObject({
    assertionId: hash.describe("From standing_attest or kya_check"),
    reasonCode: z.int().min(0).max(65_535).default(0).describe("The scheme's number for why"),
  }),
  output: z.object(sent),
  jobIdOf: recurring("standing_revoke"),

  async plan({ assertionId, reasonCode }, { cell }) {
    const assertion = await unlessReverted(readAssertion(cell.world.standing, assertionId));
    if (assertion === null) throw new FogaError(`There is no assertion ${assertionId}.`);
    if (assertion.status !== "Active") throw new FogaError(`The assertion is ${assertion.status} already.`);
    // The cell's own word must not stand for another day because a budget is spent.
    return { terms: { assertionId, reasonCode }, effects: { isDue: assertion.issuer === cell.address } };
  },

  flow: ({ assertionId, reasonCode }, { by, cell }) => revoke(by, cell.world.standing, assertionId, reasonCode),
  conclude: async (_, done) => sentBy(done),
  preview: (_, { jobId }) => unsent(jobId),
});
