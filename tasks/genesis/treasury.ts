import { parseEther } from "viem";
import { inEther, max, sum } from "../../core/amounts.ts";
import { gasOfCellCode } from "../../core/cell/deployment.ts";
import type { Signer } from "../../core/chain/actor.ts";
import { transfer } from "../../core/chain/call.ts";
import type { Chain } from "../../core/chain/chain.ts";
import { FogaError } from "../../core/errors.ts";
import { chainWithId } from "../../core/net/chains.ts";
import type { CellStore } from "../../core/store/store.ts";
import type { World } from "../../core/world/world.ts";
import { costOf, floorOf, giftsOf, STEP_GAS, type Tariff, tariffOf } from "./budget.ts";
import { ROLES, type Role, type RoleKeys } from "./roles.ts";
import { STEPS, type Step } from "./steps.ts";
import { termsOn } from "./terms.ts";

const DEVELOPMENT_TOP_UP = parseEther("1");

type Purse = { chain: Chain; world: World; keys: RoleKeys; feeFloor: bigint };

type TopUp = { role: Role; wei: bigint };

/** A role's gas and gifts in these steps. */
const needOf = (role: Role, steps: readonly Step[], tariff: Tariff, chain: Chain) =>
  floorOf(role, steps, tariff) + giftsOf(role, steps, termsOn(chain));

/** Each role's balance against its floor for these steps, and what W must hold to pay for all of them. */
export async function surveyFunds({ chain, world, keys, feeFloor }: Purse, steps: readonly Step[]) {
  const tariff = await tariffOf(chain, feeFloor);
  const roles = await Promise.all(
    ROLES.map(async (role) => {
      const { address } = keys[role];
      return { role, address, balance: await chain.reader.balance(address), floor: needOf(role, steps, tariff, chain) };
    }),
  );

  const others = roles.filter(({ role }) => role !== "W");
  const parts = {
    ownGas: floorOf("W", steps, tariff) + costOf(steps.includes("T1") ? await gasOfCellCode(chain, world) : 0n, tariff),
    topUps: sum(others.map(({ floor, balance }) => max(floor - balance, 0n))),
    gifts: giftsOf("W", steps, termsOn(chain)),
  };
  const holds = roles.find(({ role }) => role === "W")?.balance ?? 0n;
  return { tariff, roles, treasury: { holds, needs: sum(Object.values(parts)), ...parts } };
}

/** The refusal for a W that holds less than it needs. */
export function shortfallOf({ chain, keys }: Purse, { holds, needs }: { holds: bigint; needs: bigint }) {
  if (holds >= needs) return undefined;
  const [faucet] = chainWithId(chain.id)?.faucets ?? [];
  return new FogaError(`W has ${inEther(holds)}, and needs ${inEther(needs)} to go on.`, {
    next: `Send ${inEther(needs - holds)} or more to ${keys.W.address}${faucet ? `, from a faucet such as ${faucet}` : ""}.`,
  });
}

type TreasuryOptions = { store: CellStore; W: Signer; until: Step; onProgress?(message: string): void };

/** W as the payer of the other roles' gas. */
export function createTreasury(purse: Purse, { store: { facts }, W, until, onProgress }: TreasuryOptions) {
  const stepsFrom = (first: Step) => STEPS.filter((step) => step >= first && step <= until);
  const roundsIn = async (step: Step) => (await facts.get<TopUp[][]>(`${step}.topUps`)) ?? [];

  async function pay(step: Step, round: number, topUps: TopUp[]) {
    const payments = topUps.map(({ role, wei }) =>
      W.send([`${step}.topUp.${round}.${role}`], transfer(purse.keys[role].address, wei)),
    );
    // They share a block, and none is left running when another fails.
    await Promise.allSettled(payments);
    await Promise.all(payments);
  }

  return {
    /** Refuses to begin what W cannot pay for to its end. */
    async requireFundsFrom(step: Step): Promise<void> {
      const shortfall = shortfallOf(purse, (await surveyFunds(purse, stepsFrom(step))).treasury);
      if (shortfall) throw shortfall;
    },

    floorOf: async (role: Role, step: Step) =>
      floorOf(role, stepsFrom(step), await tariffOf(purse.chain, purse.feeFloor)),

    /** Brings to its floor each role that acts in this step and is low. */
    async topUp(step: Step): Promise<void> {
      // A round that was cut short is finished before balances are judged, so that nobody is paid twice.
      const rounds = await roundsIn(step);
      await pay(step, rounds.length, rounds.at(-1) ?? []);

      const { tariff, roles, treasury } = await surveyFunds(purse, stepsFrom(step));
      const topUps = roles
        .filter(({ role }) => role !== "W" && role in STEP_GAS[step])
        .filter(({ role, balance, floor }) => balance < max(floor / 2n, needOf(role, [step], tariff, purse.chain)))
        .map(({ role, balance, floor }) => ({
          role,
          wei: max(floor - balance, purse.chain.isDevelopment ? DEVELOPMENT_TOP_UP : 0n),
        }));
      if (topUps.length === 0) return;

      const total = sum(topUps.map(({ wei }) => wei));
      if (treasury.holds < total) throw shortfallOf(purse, { ...treasury, needs: max(treasury.needs, total) });
      onProgress?.(`W gives ${inEther(total)} for gas to ${topUps.map(({ role }) => role).join(", ")}`);
      await facts.set(`${step}.topUps`, [...rounds, topUps]);
      await pay(step, rounds.length + 1, topUps);
    },

    async givenTo(role: Role, step: Step): Promise<bigint> {
      return sum((await roundsIn(step)).flat().flatMap((topUp) => (topUp.role === role ? topUp.wei : [])));
    },
  };
}

export type Treasury = ReturnType<typeof createTreasury>;
