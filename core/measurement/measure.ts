import { formatEther, type Hex } from "viem";
import { sum } from "../amounts.ts";
import { FogaError } from "../errors.ts";
import { accountRef, nativeAssetRef } from "../formats/references.ts";
import type { Window } from "../standards/units/assertions.ts";
import { accountsOf } from "../standards/units/definitions.ts";
import type { UnitVersion } from "../standards/units/identifiers.ts";
import { readUnit } from "../standards/units/units.ts";
import { gasCostOf } from "./gas.ts";
import { METHOD_HASH } from "./method.ts";
import { type Boundary, type Ledgers, paymentOf, whyNotCounted } from "./payments.ts";
import { EXTENSION } from "./receipt.ts";

type MeasurementRequest = {
  unit: UnitVersion;
  window: Window;
  /** The payments to consider, from `rewardRef` and `chargeRef`. The chain decides which of them count. */
  payments: readonly string[];
  /** The transactions whose gas is the unit's cost. Without them the cost is unknown, and no net is stated. */
  transactions?: readonly Hex[];
  /** What the measurer knows of but cannot observe. */
  missing: readonly string[];
};

export type MeasurementReceipt = Awaited<ReturnType<typeof measure>>;

/**
 * What a unit earned and what its gas cost, as an ERC-8454 observation. Amounts are in ether, exactly.
 *
 * @example
 * const receipt = await measure(ledgers, { unit, window, payments: [rewardRef(token, submission)], missing: ["model fees"] });
 * await runFlow("measure", assertMeasurement(measurer, ledgers.units, receipt));
 */
export async function measure(
  ledgers: Ledgers,
  { unit, window, payments, transactions = [], missing }: MeasurementRequest,
) {
  const { address, reader } = ledgers.units.registry;
  const { chainId } = reader;
  if (window.end < window.start)
    throw new FogaError(`The window ends at ${window.end}, before it starts at ${window.start}.`);

  const { boundaryHash, definition } = await readUnit(ledgers.units, unit);
  if (definition === null)
    throw new FogaError(`Unit ${unit.unitId} has no inline definition with its hash, so its boundary is unknown.`);
  const port = definition.ports.find((port) => port.class === "funds" && port.direction !== "out");
  if (port === undefined) throw new FogaError(`Unit ${unit.unitId} has no port through which funds come in.`);

  const [considered, gas] = await Promise.all([
    consider(ledgers, payments, { chainId, accounts: accountsOf(definition), window }),
    gasCostOf(ledgers, transactions, window),
  ]);
  if (gas.outside.length > 0) throw new FogaError(`The transaction ${gas.outside[0]} was not mined in the window.`);

  const counted = considered.filter(({ reason }) => reason === null);
  const inflow = sum(counted.map(({ amount }) => amount));
  const knowsGas = transactions.length > 0;

  return {
    auf: "1.0",
    kind: "observation",
    subject: {
      registry: accountRef(chainId, address),
      unitId: Number(unit.unitId),
      version: unit.version,
      boundaryHash,
    },
    window: { from: Number(window.start), to: Number(window.end) },
    snapshotAt: Number(window.end),
    method: METHOD_HASH,
    assets: [
      {
        asset: nativeAssetRef(chainId),
        inflow: formatEther(inflow),
        transfers: counted.map(({ ref, amount }) => ({
          port: port.id,
          direction: "in",
          amount: formatEther(amount),
          evidence: [ref],
        })),
        missing: ["opening", "closing", "outflow"],
      },
    ],
    coverage: {
      observed: knowsGas ? ["the listed payments", "the gas of the listed transactions"] : ["the listed payments"],
      missing: missing.map((item) => ({ item })),
    },
    // Gas is paid by keys outside the unit's accounts and passes through no port, so it cannot be an outflow.
    extensions: {
      [EXTENSION]: {
        excluded: considered.flatMap(({ ref, reason }) => (reason === null ? [] : { ref, reason })),
        ...(knowsGas && {
          gas: { amount: formatEther(gas.wei), payers: gas.payers, transactions },
          net: formatEther(inflow - gas.wei),
        }),
      },
    },
  };
}

function consider(ledgers: Ledgers, refs: readonly string[], boundary: Boundary) {
  const distinct = new Set(refs.map((ref) => ref.trim().toLowerCase()));
  return Promise.all(
    [...distinct].map(async (ref) => {
      const payment = await paymentOf(ledgers, ref);
      if (payment !== null) return { ref, amount: payment.amount, reason: whyNotCounted(payment, boundary) };
      throw new FogaError(`${ref} is no payment of the world's task token or of a given escrow.`);
    }),
  );
}
