import { z } from "zod";
import { inEther } from "../../core/amounts.ts";
import { type Card, cardOf, cardSchema } from "../../features/documents/card.ts";
import { bookOf } from "../../node/home.ts";
import { withStoredCell } from "../cell/offline.ts";
import { columns, command, type Terminal } from "../terminal.ts";

export default (args: { cell: string; json: boolean }) =>
  command(args.json, (terminal) =>
    withStoredCell(args.cell, async (cell) => {
      const card = await cardOf({ ...cell, book: await bookOf(args.cell, cell.config) }, cell.config.world);
      if (args.json) terminal.document(z.encode(cardSchema, card));
      else printCard(terminal, card);
    }),
  );

export function printCard(terminal: Terminal, card: Card): void {
  const { chain, identity, covenants, skills, work, standing, endpoints, program } = card;
  const missing = covenants.missing.length > 0 ? `; its world lacks ${covenants.missing.join(", ")}` : "";
  const floors = [inEther(work.minRewardWei), ...work.tokens.map(({ name, minReward }) => `${minReward} ${name}`)];
  const rows = [
    ["Account", identity.account],
    ["Agent", `${identity.agentId} in ${identity.registry}`],
    ["World", `${chain.worldId}, on chain ${chain.chainId}`],
    ...(chain.explorer ? [["Explorer", chain.explorer]] : []),
    ["ERCs", covenants.world.join(", ") + missing],
    ...skills.map(({ id, version, tokenId, offered }) => [
      "Skill",
      `${id} ${version}, token ${tokenId}${offered ? "" : ", not offered"}`,
    ]),
    ["Tenders", `from ${floors.join(" or ")}, accepted by ${work.acceptance.join(" or ") || "nobody"}`],
    ...work.perCall.map(({ skill, price, path }) => ["Per call", `${skill} for ${price}, at ${path}`]),
    ...(standing ? [["Standing", `under scheme ${standing.schemeId}`]] : []),
    ...(endpoints.mcp && endpoints.a2a
      ? [
          ["MCP", endpoints.mcp],
          ["A2A", endpoints.a2a],
        ]
      : [["Endpoints", "none: it has no public URL"]]),
  ];

  terminal.line([card.name, "bold"], `: ${card.description}`);
  for (const line of columns(rows)) terminal.line("  ", line);
  terminal.line();
  terminal.line("Others start a cell in this world with:");
  terminal.line("  ", program.join);
}
