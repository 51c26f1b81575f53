import type { Address } from "viem";
import { inEther } from "../../core/amounts.ts";
import { commandLine } from "../../core/formats/command-line.ts";
import { PROGRAM } from "../invocation.ts";
import type { Guide } from "../mcp/connect.ts";
import { type Folder, folderAt } from "./folder.ts";
import type { Posted } from "./tenders.ts";

export type Summary = {
  folder: Folder;
  name: string;
  account: Address;
  rpc: string;
  /** Null if the node is not served. */
  url: string | null;
  apiKey: string;
  stdio: Guide["stdio"];
  tenders: Posted[];
};

const PROMPT = "List the open FOGA tenders, take each one that passes its pre-check, and tell me what the cell earned.";

export const describeTender = ({ tokenId, skill, rewardWei }: Posted) =>
  `tender ${tokenId}: ${inEther(rewardWei)} for a run of ${skill}`;

const factsOf = ({ name, account, rpc, url, apiKey, folder, tenders }: Summary) => [
  ["Cell", `${name}, ${account}`],
  ["File", folder.cell],
  ["Chain", rpc],
  ...(url === null
    ? []
    : [
        ["Node", `${url} (MCP at /mcp, A2A at /a2a, the API at /api)`],
        ["Console", `${url}/console`],
        ["API key", apiKey],
        ["Log", folder.log],
      ]),
  ...tenders.map((tender) => ["Waiting", describeTender(tender)]),
];

const commandsOf = ({ folder: { dir, cell }, url }: Summary) => ({
  ...(url !== null && {
    "Get a link that signs you in to the console": `${PROGRAM} ${commandLine(["node", "console", "--cell", cell])}`,
  }),
  "See how the cell is doing": `${PROGRAM} ${commandLine(["cell", "cell_status", "--cell", cell])}`,
  "Post two more tenders": `${PROGRAM} ${commandLine(["quickstart", "tenders", ...(dir === folderAt().dir ? [] : ["--dir", dir])])}`,
});

export const guideOf = (summary: Summary): Guide => ({
  ...summary,
  http: summary.url === null ? undefined : { url: summary.url, apiKey: summary.apiKey },
  lifetime:
    "All of this lasts while the quickstart runs. The stdio settings also hold for its next run; the API key does not.",
  facts: factsOf(summary),
  prompt: PROMPT,
  commands: commandsOf(summary),
});
