import type { Endpoints } from "../../core/chain/endpoints.ts";
import { FogaError } from "../../core/errors.ts";
import { identityOf } from "../../features/birth/identity.ts";
import { restorationOf } from "../../features/custody/restoration.ts";
import { FEATURES } from "../../features/index.ts";
import type { Cell } from "../../node/cell.ts";
import { loadConfig } from "../../node/config-file.ts";
import { type Home, openHome } from "../../node/home.ts";
import { bornAccount, openCell } from "../../node/open.ts";
import { accountChecks, standingChecks } from "./account-checks.ts";
import { type Checks, type Circumstances, type Finding, fail, notTested, pass, type Row, VERDICTS } from "./check.ts";
import { modelChecks } from "./model-checks.ts";
import { budgetChecks, keyChecks } from "./money-checks.ts";
import { documentChecks, publicChecks } from "./presence-checks.ts";
import { skillChecks } from "./skill-checks.ts";

type PreflightOptions = Circumstances & { configPath: string; endpoints?: Endpoints; onRow?(row: Row): void };

const AREAS: Record<string, Checks> = {
  account: accountChecks,
  budget: budgetChecks,
  keys: keyChecks,
  standing: standingChecks,
  skills: skillChecks,
  documents: documentChecks,
  public: publicChecks,
  model: modelChecks,
};

/** Says whether a cell is ready to run. It opens the cell without a key, so it cannot send anything. */
export async function preflight({ configPath, endpoints, onRow, ...circumstances }: PreflightOptions) {
  const { name } = await loadConfig(configPath);
  const opening = { configPath, endpoints, features: FEATURES };
  const rows: Row[] = [];

  /** A check without `judge` is one that an earlier failure rules out. */
  async function add(area: string, check: string, judge?: () => Promise<Finding>) {
    const row = { area, check, ...(judge ? await judge().catch(asFail) : notTested("The cell did not open.")) };
    rows.push(row);
    onRow?.(row);
    return row.verdict === "Pass";
  }

  const opened: { home?: Home; cell?: Cell } = {};
  try {
    await add("world", "chain", async () => {
      opened.home = await openHome(opening);
      return pass(`The endpoint is on chain ${opened.home.chain.id}, that of ${opened.home.book.worldId}.`);
    });
    const { home } = opened;
    const isBorn = await add("world", "born", home && (async () => pass(`The account is ${await bornAccount(home)}.`)));

    const open = async () => {
      opened.cell = await openCell(opening);
      await identityOf(opened.cell.store);
      const restoration = await restorationOf(opened.cell.store);
      if (restoration && !restoration.confirmedBy) {
        return fail("It was restored, so the cell does only what is due. Run `foga cell restore_confirm`.");
      }
      return pass("It is this world's and this account's.");
    };
    await add("world", "store", isBorn ? open : undefined);

    const { cell } = opened;
    for (const [area, checks] of Object.entries(AREAS)) {
      for (const [check, judge] of Object.entries(checks))
        await add(area, check, cell && (() => judge(cell, circumstances)));
    }
  } finally {
    await Promise.all([opened.cell?.close(), opened.home?.close()]);
  }

  const counts = VERDICTS.map((verdict) => [verdict, rows.filter((row) => row.verdict === verdict).length] as const);
  const isReady = rows.every(({ verdict }) => verdict !== "Fail");
  return {
    schema: "foga.preflight/1",
    cell: name,
    at: new Date().toISOString(),
    isReady,
    summary: Object.fromEntries(counts),
    rows,
  };
}

function asFail(error: unknown): Finding {
  if (!(error instanceof FogaError)) throw error;
  return fail([error.message, error.next].filter(Boolean).join(" "));
}
