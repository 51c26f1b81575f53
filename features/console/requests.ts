import { isHex } from "viem";
import { z } from "zod";
import { Rejection } from "../../node/access/rejection.ts";
import type { Caller } from "../../node/caller.ts";
import type { Mode } from "../../node/capability.ts";
import type { Answer } from "../../node/catalog/answer.ts";
import type { Catalog } from "../../node/catalog/catalog.ts";
import { address, describeIssues } from "../../node/fields.ts";
import { passesOf } from "./passes.ts";
import { createSignIn, requireRole } from "./sign-in.ts";

const MAX_CALLS = 32;

const hex = z.string().regex(/^[0-9a-f]{32}$/);
const token = z.string().max(64);
const challenge = z.strictObject({ signer: address, salt: hex, issuedAt: z.int().nonnegative(), nonce: hex });
const signature = z.custom<`0x${string}`>(isHex, "must be hexadecimal");
const calls = z.array(z.strictObject({ name: z.string().max(64), input: z.unknown() })).max(MAX_CALLS);

/** The page that asks, and how long an act may be awaited. */
type Visit = { site: URL; patienceMs: number };

/** A request's handler, behind the check of its body. */
const taking =
  <Shape extends z.ZodRawShape, Output>(
    shape: Shape,
    handle: (input: z.output<z.ZodObject<Shape>>, visit: Visit) => Promise<Output>,
  ) =>
  (body: unknown, visit: Visit) => {
    const { data, error } = z.strictObject(shape).safeParse(body);
    if (error) throw new Rejection(400, describeIssues(error));
    return handle(data, visit);
  };

export type Requests = ReturnType<typeof createRequests>;

/** All that the page can ask of the node. A session travels in the body, so no browser ever adds it by itself. */
export function createRequests(catalog: Catalog) {
  const { cell, features } = catalog;
  const signIn = createSignIn(cell);
  const sessions = passesOf(cell.store, "session");
  const acts = new Map(features.flatMap((feature) => Object.entries(feature.console?.acts ?? {})));

  async function invoke(name: string, input: unknown, id: string, patienceMs: number): Promise<Answer> {
    const mode: Mode | undefined = catalog.find(name)?.action === "read" ? "act" : acts.get(name);
    if (mode === undefined) return { ok: false, gate: "permission", reason: `The console cannot ask for ${name}.` };

    // Building the guardian's transaction takes level admin, and uses no key.
    const caller: Caller = { id, entrance: "http", level: mode === "build" ? "admin" : "act", visibility: "operator" };
    return catalog.invoke(name, input, caller, { mode, patienceMs });
  }

  return {
    about: taking({}, async () => ({
      name: cell.config.name,
      account: cell.address,
      chainId: cell.chain.id,
      panels: features.flatMap((feature) => feature.console?.panels ?? []),
    })),

    challenge: taking({ signer: address }, ({ signer }, { site }) => signIn.challenge(site, signer)),

    answer: taking({ challenge, signature }, async ({ challenge, signature }, { site }) => {
      await signIn.verify(site, challenge, signature);
      return sessions.issue(challenge.signer);
    }),

    link: taking({ link: token }, async ({ link }) => {
      if (await passesOf(cell.store, "link").take(link)) return sessions.issue();
      throw new Rejection(401, "This link is used or has expired. `foga node console` makes another.");
    }),

    leave: taking({ session: token }, async ({ session }) => ({ hasEnded: await sessions.take(session) })),

    invoke: taking({ session: token, calls }, async ({ session, calls }, { patienceMs }) => {
      const found = await sessions.find(session);
      if (found === undefined) throw new Rejection(401, "Your session has ended. Sign in again.");
      if (found.signer) await requireRole(cell, found.signer);

      const id = `console:${found.signer ?? "link"}`;
      return Promise.all(calls.map(({ name, input }) => invoke(name, input, id, patienceMs)));
    }),
  };
}
