import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type Hex, numberToHex, parseEther } from "viem";
import { generatePrivateKey, privateKeyToAccount, privateKeyToAddress } from "viem/accounts";
import { inEther } from "../../core/amounts.ts";
import { bareActor } from "../../core/chain/actor.ts";
import { transfer } from "../../core/chain/call.ts";
import type { Chain } from "../../core/chain/chain.ts";
import type { Endpoints } from "../../core/chain/endpoints.ts";
import { refuseWellKnownKey } from "../../core/chain/keys.ts";
import { FogaError } from "../../core/errors.ts";
import { saveJson } from "../../core/files.ts";
import { createSender } from "../../core/sender/sender.ts";
import { openStore } from "../../core/store/store.ts";
import type { Book } from "../../core/world/book.ts";
import { parseKey, readKeyText } from "../../node/keys/key-file.ts";
import { createWallet, keyPath } from "../../node/keys/wallet.ts";
import { bearVouchedFor } from "../quickstart/cell.ts";
import { claimablePort, HOST } from "../world/serve.ts";
import type { Options } from "./options.ts";
import { PER_OPERATION, SUBMIT_WINDOW_SECONDS } from "./terms.ts";

export type Stage = { chain: Chain; book: Book; endpoints: Endpoints; funder: Hex };

const DAILY_MODEL_CALLS = 120;
const FUNDER = "FOGA_FUNDER_KEY";
const FUNDS = { owner: parseEther("0.1"), demander: parseEther("0.04"), all: parseEther("0.15") };

/** The key that pays for the run. A development chain needs none: a new one is given the ether. */
export async function provideFunder(chain: Chain): Promise<Hex> {
  const given = process.env[FUNDER];
  if (!given && !chain.isDevelopment) {
    throw new FogaError("A run on a public chain needs a key that pays for it.", {
      next: `Put one that holds ${inEther(FUNDS.all)} in ${FUNDER}.`,
    });
  }
  const key = given ? parseKey(given, FUNDER) : generatePrivateKey();
  const address = privateKeyToAddress(key);
  if (!given) await chain.request("hardhat_setBalance", address, numberToHex(parseEther("1")));
  if (!chain.isDevelopment) refuseWellKnownKey(address, FUNDER);

  const held = await chain.reader.balance(address);
  if (held >= FUNDS.all) return key;
  throw new FogaError(`The funder has ${inEther(held)}, and a run needs ${inEther(FUNDS.all)}. Nothing was sent.`, {
    next: `Send ${inEther(FUNDS.all - held)} to ${address}.`,
  });
}

/** The model may spend, so that the budget's caps are what stops case g. An outside agent brings its own model. */
const modelSettingsOf = ({ provider, modelName }: Options) =>
  provider === "external" ? undefined : { provider, model: modelName, dailyCalls: DAILY_MODEL_CALLS, maySpend: true };

/** New keys, paid for by the funder, and a born cell that the funder vouches for. */
export async function setUp({ chain, book, endpoints, funder }: Stage, options: Options) {
  const { dir } = options;
  const [configPath, world] = [join(dir, "cell.config.json"), join(dir, "world.json")];
  await saveJson(world, book);

  // Every key is on disk before it has ether, so that what a run leaves over is not lost.
  const wallet = await createWallet(join(dir, "wallet"), { passphrase: chain.isDevelopment ? undefined : funder });
  if (!wallet.isKept) throw new FogaError(`${wallet.dir} cannot be written (${wallet.refusal}). Nothing was sent.`);
  const operatorKey = parseKey(await readKeyText(keyPath(wallet.dir, "operator"), "operator.key"), "operator.key");
  const demanderKey = generatePrivateKey();
  await writeFile(join(dir, "demander.key"), `${demanderKey}\n`, { mode: 0o600, flush: true });

  const store = await openStore(join(dir, "funder.sqlite"));
  try {
    const issuer = bareActor(createSender({ chain, store: store.cell("funder") }).signer(privateKeyToAccount(funder)));
    await issuer.send("funds", {
      owner: transfer(wallet.addresses.owner, FUNDS.owner),
      demander: transfer(privateKeyToAddress(demanderKey), FUNDS.demander),
    });

    const budget = {
      dailyValueWei: String(2n * PER_OPERATION),
      perOperationValueWei: String(PER_OPERATION),
      dailyGasWei: chain.isDevelopment ? "0.1 ETH" : "0.04 ETH",
      maxConcurrentCommitments: 2,
    };
    // The port is fixed, so that an outside agent finds the node again after the kill.
    const http = { listen: `${HOST}:${await claimablePort(0)}`, rateLimitPerMinute: 6000 };
    const overrides = {
      policy: { budget, tenders: { minSubmitWindowSeconds: SUBMIT_WINDOW_SECONDS } },
      runtime: { http, model: modelSettingsOf(options) },
    };
    const file = { configPath, name: "loop-d", world, roles: wallet.addresses, overrides };
    await bearVouchedFor(issuer, chain, book, { ...file, owner: wallet.keys.owner, endpoints });
  } finally {
    await store.close();
  }
  return { configPath, keys: wallet.keys, operatorKey, demanderKey };
}
