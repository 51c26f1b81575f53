import type { Address } from "viem";
import { planCell } from "../../core/cell/creation.ts";
import { FogaError } from "../../core/errors.ts";
import { birth } from "../../core/flows/birth.ts";
import { runFlow } from "../../core/flows/flow.ts";
import { setIdentityField } from "../../node/config-file.ts";
import { type Home, type OpenOptions, withHome } from "../../node/home.ts";
import { ROLES } from "../../node/keys/roles.ts";
import { bornAccount } from "../../node/open.ts";
import { tenancyOf } from "../../node/tables.ts";
import { FEATURES } from "../index.ts";
import { endow, type Founding, planFounding, provideFactory } from "./founding.ts";
import { requireFunds } from "./funds.ts";
import { findIdentity, type Identity, saveIdentity } from "./identity.ts";
import { readIdentity } from "./recovery.ts";
import { publishSpecification } from "./specification.ts";
import { type OwnerOptions, undertake } from "./undertaking.ts";

export type BirthOptions = Pick<OpenOptions, "configPath" | "endpoints" | "pace"> & OwnerOptions;

/** `sent` counts the transactions of this call. */
type Born = Identity & { account: Address; sent: number; isDevelopment: boolean };

/**
 * Brings the cell of a file to life, with the owner's key alone, and writes its account into the file.
 * It goes on where it was interrupted, and sends nothing for a cell that is already born.
 *
 * @example
 * const { account, agentId } = await bearCell({ configPath: "cell.config.json", keys: { owner } });
 */
export function bearCell(options: BirthOptions): Promise<Born> {
  return withHome({ ...options, features: FEATURES }, async (home) => {
    const born = await (home.config.identity.account === undefined ? bear(home, options) : recognize(home));
    return { ...born, isDevelopment: home.chain.isDevelopment };
  });
}

async function bear(home: Home, options: OwnerOptions) {
  const { world, config, configPath } = home;
  const work = undertake(home, "birth", options);
  const { terms: founding, scope } = await work.terms(async () => {
    const planned = await planFounding(home, config, options.capital);
    await home.database.assertOrigin(tenancyOf(config, planCell(world, planned.settings).address));
    await requireFunds(work, planned);
    return planned;
  });
  assertSameCell(home, founding);

  const { settings, profile, capital } = founding;
  const plan = planCell(world, settings);
  const account = plan.address;
  await provideFactory(work);
  await publishSpecification(work, settings.specification);

  work.onStep(`Creating the account ${account}, registering its agent and publishing its documents`);
  const actors = { owner: work.owner, cell: work.cellAt(account) };
  const { agentId, recordId, unitId } = await runFlow(scope, birth(actors, world, { plan, profile, capital }));
  await endow(work, scope, account, founding);

  const { specification } = settings;
  const identity = {
    agentId,
    bindingId: plan.bindingId,
    recordId,
    unitId,
    specification,
    bornAt: await work.createdIn(scope),
  };
  await saveIdentity(await home.storeOf(account), identity);
  // Last, because a file with an account is taken to mean that the birth is whole.
  await setIdentityField(configPath, "account", account);
  return { account, ...identity, sent: work.tally.sent };
}

/** A copied file that still names the first one's store must not become that cell. */
function assertSameCell({ config, configPath, database }: Home, { name, settings }: Founding): void {
  if (name === config.name && ROLES.every((role) => settings[role] === config.identity[role])) return;
  throw new FogaError(
    `The store ${database.path} holds the birth of ${name}, whose name or keys are not those in ${configPath}.`,
    {
      next: "To finish that birth, put them back. For another cell, name another store.",
    },
  );
}

async function recognize(home: Home) {
  const account = await bornAccount(home);
  const store = await home.storeOf(account);
  const identity = (await findIdentity(store)) ?? (await readIdentity(home, account));
  await saveIdentity(store, identity);
  return { account, ...identity, sent: 0 };
}
