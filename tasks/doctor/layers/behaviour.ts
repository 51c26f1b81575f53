import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { FogaError } from "../../../core/errors.ts";
import { readJsonFile } from "../../../core/formats/json-file.ts";
import { STANDARDS } from "../../genesis/steps.ts";
import { type Finding, fail, notTested, pass, unknown } from "../verdicts.ts";
import type { Patient } from "./check.ts";

const genesisSchema = z.object({
  schema: z.literal("foga.genesis-evidence/1"),
  worldId: z.string(),
  chainId: z.int(),
  until: z.string(),
  world: z.object({ contracts: z.record(z.string(), z.object({ address: z.string() })) }),
  standards: z.array(z.object({ erc: z.int(), passed: z.int(), failed: z.int(), skipped: z.int() })),
  checks: z.array(
    z.object({
      id: z.string(),
      ercs: z.array(z.int()),
      pass: z.boolean().nullable(),
      observed: z.unknown().optional(),
      expected: z.unknown().optional(),
    }),
  ),
});

/** The part of the genesis's evidence that is judged. */
export type Genesis = z.infer<typeof genesisSchema>;

export async function readGenesis(path: string): Promise<Genesis> {
  const next = "Name a file that `foga genesis` wrote, such as .foga/localhost/genesis.json.";
  const evidence = await readJsonFile(path, { noun: "the evidence of a genesis", schema: genesisSchema, next });
  if (evidence === undefined) throw new FogaError(`${path} does not exist.`, { next });
  return evidence;
}

/** Layer 5: what each standard did in a genesis. */
export function behaviourRows(book: Patient, evidence?: Genesis) {
  const stranger = evidence && strangenessOf(book, evidence);
  return Object.entries(STANDARDS).map(([erc, job]) => {
    const heading = { layer: 5, subject: `ERC-${erc}`, title: job } as const;
    if (evidence === undefined) return { ...heading, ...notTested("no evidence was given with --genesis") };
    return { ...heading, ...(stranger ? unknown(stranger) : judgeStandard(Number(erc), evidence)) };
  });
}

function strangenessOf({ worldId, chainId, contracts }: Patient, evidence: Genesis): string | undefined {
  if (evidence.worldId !== worldId || evidence.chainId !== chainId) {
    return `the evidence is of ${evidence.worldId}, on chain ${evidence.chainId}`;
  }
  const played = Object.entries(evidence.world.contracts);
  const [moved] = played.find(([id, { address }]) => contracts[id]?.address !== address) ?? [];
  return moved && `the evidence is of a world with another ${moved}`;
}

/** The verdicts in the file are not taken on trust: each is worked out again from what was seen. */
function judgeStandard(erc: number, { checks, standards, until }: Genesis): Finding {
  const own = checks.filter(({ ercs }) => ercs.includes(erc));
  const made = own.filter((check) => check.pass !== null);
  const skipped = own.length - made.length;
  const failed = made.filter(
    (check) => !check.pass || check.observed === undefined || !isDeepStrictEqual(check.observed, check.expected),
  );
  const counts = `${made.length - failed.length} passed, ${skipped} skipped, up to ${until}`;
  if (failed.length > 0) return fail(`${[...new Set(failed.map(({ id }) => id))].join(", ")} failed; ${counts}`);

  const stated = standards.find((standard) => standard.erc === erc);
  if (!isDeepStrictEqual(stated, { erc, passed: made.length, failed: 0, skipped })) {
    return fail(`the evidence was altered: its own count differs from its checks (${counts})`);
  }
  return made.length > 0 ? pass(counts) : notTested(counts);
}
