import type { LocalAccount } from "viem";
import type { Chain } from "../../core/chain/chain.ts";
import { FogaError } from "../../core/errors.ts";
import { runFlow } from "../../core/flows/flow.ts";
import { attest, registerScheme } from "../../core/flows/standing.ts";
import { attestedDescriptor, ladder } from "../../core/standards/standing/descriptors.ts";
import { accountSubject } from "../../core/standards/standing/subjects.ts";
import type { Book } from "../../core/world/book.ts";
import { connectWorld } from "../../core/world/world.ts";
import { bearCell } from "../../features/birth/birth.ts";
import { type NewCell, newCell } from "../../features/birth/new-cell.ts";
import type { Catalog } from "../../node/catalog/catalog.ts";
import type { Endpoints } from "../../node/home.ts";
import { callerOf } from "../capabilities/caller.ts";
import { withStranger } from "./stranger.ts";
import { SKILLS } from "./tenders.ts";

const STANDING = { level: 2, lasts: 365n * 86_400n };
const SCHEME = {
  name: "Quickstart standing",
  description: "How well a local issuer knows a cell.",
  dimensions: ["controller-binding"],
  ...ladder(["none", "known", "bound"]),
};

type Birth = Omit<NewCell, "overrides"> & { listen: string; owner: LocalAccount; endpoints: Endpoints };

/** Writes the cell's file and bears the cell. An issuer, whom the file names, vouches for it. */
export function bearWithStanding(chain: Chain, book: Book, { listen, owner, endpoints, ...file }: Birth) {
  const { standing } = connectWorld(book, chain.reader);

  return withStranger(chain, async (issuer) => {
    const schemeId = await runFlow("scheme", registerScheme(issuer, standing, attestedDescriptor(SCHEME)));
    await newCell({
      ...file,
      overrides: {
        identity: { standing: { schemeId, issuers: [issuer.address] } },
        // A local chain's gas is dear beside a public test chain's, and the set-up alone would use up the usual day.
        policy: { budget: { dailyGasWei: "0.1 ETH" } },
        // An MCP client makes many small requests, and all the callers here are the user's own.
        runtime: { http: { listen, rateLimitPerMinute: 600 } },
      },
    });

    const { account } = await bearCell({ configPath: file.configPath, keys: { owner }, endpoints });
    const subject = accountSubject(chain.id, account);
    const expiresAt = (await chain.now()) + STANDING.lasts;
    await runFlow("standing", attest(issuer, standing, { subject, schemeId, level: STANDING.level, expiresAt }));
    return account;
  });
}

/** Offers the shipped skills and publishes the documents, as an operator would. */
export async function openForWork(catalog: Catalog): Promise<void> {
  async function act(name: string, input: object) {
    const answer = await catalog.invoke(name, input, callerOf({}));
    if (!answer.ok) throw new FogaError(`The cell refused ${name}: ${answer.reason}`);
  }
  for (const skill of SKILLS) await act("skill_mint", { skill });
  await act("docs_publish", {});
}
