import type { LocalAccount } from "viem";
import type { Actor } from "../../core/chain/actor.ts";
import type { Chain } from "../../core/chain/chain.ts";
import type { Endpoints } from "../../core/chain/endpoints.ts";
import { FogaError } from "../../core/errors.ts";
import { runFlow } from "../../core/flows/flow.ts";
import { attest, registerScheme } from "../../core/flows/standing.ts";
import { attestedDescriptor, ladder } from "../../core/standards/standing/descriptors.ts";
import { accountSubject } from "../../core/standards/standing/subjects.ts";
import { attemptAt } from "../../core/store/attempts.ts";
import { YEAR } from "../../core/time.ts";
import type { Book } from "../../core/world/book.ts";
import { connectWorld } from "../../core/world/world.ts";
import { bearCell } from "../../features/birth/birth.ts";
import { type NewCell, newCell } from "../../features/birth/new-cell.ts";
import { findHeld } from "../../features/skills/held.ts";
import type { Catalog } from "../../node/catalog/catalog.ts";
import { callerOf } from "../capabilities/caller.ts";
import { withStranger } from "./stranger.ts";
import { SKILLS } from "./tenders.ts";

const STANDING = { level: 2, lasts: YEAR };
const SCHEME = {
  name: "Quickstart standing",
  description: "How well a local issuer knows a cell.",
  dimensions: ["controller-binding"],
  ...ladder(["none", "known", "bound"]),
};

type Birth = NewCell & { owner: LocalAccount; endpoints: Endpoints };

/** Bears the quickstart's cell, with a stranger as its issuer. */
export function bearWithStanding(chain: Chain, book: Book, { listen, ...birth }: Birth & { listen: string }) {
  const overrides = {
    // A local chain's gas is dear beside a public test chain's, and the set-up alone would use up the usual day.
    policy: { budget: { dailyGasWei: "0.1 ETH" } },
    // An MCP client makes many small requests, and all the callers here are the user's own.
    runtime: { http: { listen, rateLimitPerMinute: 600 } },
  };
  return withStranger(chain, (issuer) => bearVouchedFor(issuer, chain, book, { ...birth, overrides }));
}

/** Writes the cell's file and bears the cell. The issuer, whom the file names, vouches for it. */
export async function bearVouchedFor(issuer: Actor, chain: Chain, book: Book, { owner, endpoints, ...file }: Birth) {
  const { standing } = connectWorld(book, chain.reader);
  const schemeId = await runFlow("scheme", registerScheme(issuer, standing, attestedDescriptor(SCHEME)));
  const identity = { standing: { schemeId, issuers: [issuer.address] } };
  await newCell({ ...file, overrides: { ...file.overrides, identity } });

  const { account } = await bearCell({ configPath: file.configPath, keys: { owner }, endpoints });
  const subject = accountSubject(chain.id, account);
  const expiresAt = (await chain.now()) + STANDING.lasts;
  await runFlow("standing", attest(issuer, standing, { subject, schemeId, level: STANDING.level, expiresAt }));
  return account;
}

/** An act that the set-up cannot do without. */
export async function act(catalog: Catalog, name: string, input: object): Promise<void> {
  const answer = await catalog.invoke(name, input, callerOf({}));
  if (!answer.ok) throw new FogaError(`The cell refused ${name}: ${answer.reason}`);
}

/** Offers these skills and publishes the documents, as an operator would. It goes on where it was interrupted. */
export async function openForWork(catalog: Catalog, skills: readonly string[] = SKILLS): Promise<void> {
  const { store } = catalog.cell;
  for (const skill of skills) {
    if (await findHeld(store, skill)) continue;
    await act(catalog, "skill_mint", { skill, jobId: await attemptAt(store.jobs, `skill:${skill}:mint`, () => false) });
  }
  await act(catalog, "docs_publish", {});
}
