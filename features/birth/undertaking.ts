import type { Address, LocalAccount } from "viem";
import { cellActor } from "../../core/cell/actor.ts";
import { bareActor } from "../../core/chain/actor.ts";
import { keccakText } from "../../core/formats/json.ts";
import { createSender } from "../../core/sender/sender.ts";
import { encode, type Storable } from "../../core/store/encoding.ts";
import type { CellConfig } from "../../node/config.ts";
import type { Home } from "../../node/home.ts";

export type Undertaking = ReturnType<typeof undertake>;

export type OwnerOptions = {
  keys: { owner: LocalAccount };
  /** Ether that the owner pays into the new account. */
  capital?: bigint;
  /** Told what is about to be done, in a sentence. */
  onStep?: (step: string) => void;
  /** Asked once the work is known to be possible, and before anything is sent. */
  beforeSending?: (home: Home) => Promise<void>;
};

/** The part of the store that an undertaking has. A birth has no account to go by. */
export function ledgerNameOf({ sharesStore, identity, name: cell }: CellConfig, name: "birth" | "migration"): string {
  return sharesStore ? `${name} ${name === "birth" ? `${cell} ${identity.operator}` : identity.account}` : name;
}

/**
 * A long piece of the owner's work, which begins by creating an account and goes on after any interruption. It has a
 * part of the store to itself, so that its capital and fees are not charged to the operator's budget.
 */
export function undertake(home: Home, name: "birth" | "migration", options: OwnerOptions) {
  const { keys, onStep = () => {} } = options;
  const ledger = home.database.cell(ledgerNameOf(home.config, name));
  const sender = createSender({ chain: home.chain, store: ledger });
  const signer = sender.signer(keys.owner, { retry: true });

  /** Other terms make other calls, so their operations need other keys. */
  const scopeOf = (terms: Storable) => `${name}-${keccakText(encode(terms)).slice(2, 10)}`;
  const creationUnder = (scope: string) => ledger.operations.find(`${scope}.create`);

  return {
    home,
    ledger,
    onStep,
    tally: sender.tally,
    owner: bareActor(signer),
    /** An account, driven by its owner. */
    cellAt: (account: Address) => cellActor(signer, account),

    /** The terms of the work. They are made afresh until the account's creation is out, and from then on they stand. */
    async terms<Terms extends Storable>(make: () => Promise<Terms>): Promise<{ terms: Terms; scope: string }> {
      await home.database.assertOrigin(home.origin);
      const stored = await ledger.facts.get<Terms>("terms");
      const status = stored && (await creationUnder(scopeOf(stored)))?.status;
      if (stored && (status === "sent" || status === "confirmed")) return { terms: stored, scope: scopeOf(stored) };

      const terms = await make();
      await options.beforeSending?.(home);
      await home.database.bind(home.origin);
      await ledger.facts.set("terms", terms);
      return { terms, scope: scopeOf(terms) };
    },

    createdIn: async (scope: string) => (await creationUnder(scope))?.mined?.block ?? 0n,
  };
}
