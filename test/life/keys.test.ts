import assert from "node:assert/strict";
import { chmodSync, copyFileSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { generatePrivateKey, privateKeyToAddress } from "viem/accounts";
import { fogaHome } from "../../core/places.ts";
import { readKeyFile } from "../../node/keys/key-file.ts";
import { loadKey, refuseOtherKeys, refusePlainColdKeys } from "../../node/keys/sources.ts";
import {
  createWallet,
  encryptWallet,
  keyPath,
  readWallet,
  rotateOperator,
  walletDir,
  walletKey,
} from "../../node/keys/wallet.ts";
import { scratchDir } from "../support/files.ts";
import { refusal } from "./support.ts";

const KEY = generatePrivateKey();
const ADDRESS = privateKeyToAddress(KEY);

function keyFile(text, mode = 0o600) {
  const path = join(scratchDir(), "key");
  writeFileSync(path, text);
  chmodSync(path, mode);
  return path;
}
const operatorFrom = (env, more) => loadKey("operator", { env, ...more });
const newWallet = () => createWallet(join(scratchDir(), "wallet"));

describe("a role's key", () => {
  it("comes from a file, a variable or a keystore, however it was pasted (TX-37)", async () => {
    const pasted = `\uFEFF ${KEY.slice(2).toUpperCase()}\r\n`;
    const keystore = async (name) => (name === "FOGA_OPERATOR_KEY" ? KEY : undefined);
    assert.equal((await operatorFrom({ FOGA_OPERATOR_KEY_FILE: keyFile(pasted) })).address, ADDRESS);
    assert.equal((await operatorFrom({ FOGA_OPERATOR_KEY: pasted })).address, ADDRESS);
    assert.equal((await operatorFrom({}, { keystore })).address, ADDRESS);
    assert.equal(await loadKey("owner", { env: { FOGA_OPERATOR_KEY: KEY }, keystore }), undefined);
  });

  it("comes from exactly one source, and from no file that others can read (TX-37)", async () => {
    await refusal(operatorFrom({ FOGA_OPERATOR_KEY: KEY }, { wallet: "w" }), /by FOGA_OPERATOR_KEY and by --wallet/);
    await refusal(operatorFrom({ FOGA_OPERATOR_KEY_FILE: keyFile(KEY, 0o640) }), /open to other users/, /chmod 600/);
    await refusal(operatorFrom({ FOGA_OPERATOR_KEY_FILE: scratchDir() }), /is not a key file/);
  });

  it("is the only one beside which a node starts, and the others are named without their values (TX-38)", () => {
    refuseOtherKeys({ FOGA_OPERATOR_KEY: KEY, FOGA_HOME: "/home", FOGA_OWNER_KEY: "" });
    const names =
      "MNEMONIC MNEMONIC_FILE DEPLOYER_PK KEY_OWNER_A OWNER_KEY OWNER_KEY_FILE GUARDIAN_KEY GUARDIAN_KEY_FILE PASSPHRASE";
    for (const name of names.split(" ")) {
      assert.throws(() => refuseOtherKeys({ [`FOGA_${name}`]: KEY }), {
        message: `A node holds the operator's key alone, but its environment has FOGA_${name}.`,
      });
    }
  });

  it("reaches no error, even when it is mistyped or put in the wrong variable (TX-39)", async () => {
    const errors = [
      await refusal(operatorFrom({ FOGA_OPERATOR_KEY: `${KEY}0` }), /does not hold a private key/),
      await refusal(operatorFrom({ FOGA_OPERATOR_KEY: "f".repeat(64) }), /does not hold a private key/),
      await refusal(operatorFrom({ FOGA_OPERATOR_KEY_FILE: KEY }), /cannot be read \(ENOENT\)/),
      await refusal(operatorFrom({ FOGA_OPERATOR_KEY_FILE: keyFile(`{${KEY}`) }, { passphrase: "x" }), /does not open/),
    ];
    for (const { stack, next, cause } of errors) assert.doesNotMatch(`${stack}${next}${cause}`, /[0-9a-f]{20}/);
  });
});

describe("a wallet", () => {
  it("has three separate keys in files that only its user can read (NODE-27)", async () => {
    const { dir, addresses } = await newWallet();
    assert.equal(new Set(Object.values(addresses)).size, 3);
    assert.deepEqual(await readWallet(dir), { dir, addresses });
    assert.deepEqual(
      readdirSync(dir).map((name) => [name, statSync(join(dir, name)).mode & 0o777]),
      ["guardian.key", "operator.key", "owner.key", "wallet.json"].map((name) => [name, 0o600]),
    );
  });

  it("lives under the home folder, which its name cannot leave (NODE-27)", () => {
    assert.deepEqual(
      [walletDir(), walletDir({ name: "b" })],
      [join(fogaHome(), "wallet"), join(fogaHome(), "wallets", "b")],
    );
    assert.throws(() => walletDir({ name: "../b" }), /may hold only letters/);
  });

  it("is never overwritten, and is kept in memory if the disk refuses it (NODE-28)", async () => {
    const { dir, addresses } = await newWallet();
    await refusal(createWallet(dir), /wallet\.json exists, and a wallet is never overwritten/);
    assert.equal((await walletKey(dir, "owner")).address, addresses.owner);

    const unkept = await createWallet(join(keyFile(""), "below a file"));
    assert.deepEqual(
      [unkept.isKept, unkept.refusal, unkept.keys.owner.address],
      [false, "ENOTDIR", unkept.addresses.owner],
    );
  });

  it("gives the one role that is asked for, and no key of another role (NODE-29)", async () => {
    const { dir, addresses } = await newWallet();
    rmSync(keyPath(dir, "owner"));
    assert.equal((await operatorFrom({}, { wallet: dir })).address, addresses.operator);

    copyFileSync(keyPath(dir, "guardian"), keyPath(dir, "operator"));
    await refusal(operatorFrom({}, { wallet: dir }), /but the wallet's operator is/);
  });

  it("encrypts the owner's and the guardian's keys, and leaves the operator's to the node (NODE-27)", async () => {
    const { dir, addresses } = await newWallet();
    const env = { FOGA_GUARDIAN_KEY_FILE: keyPath(dir, "guardian") };
    await refusal(refusePlainColdKeys(env), /FOGA_GUARDIAN_KEY_FILE names holds its key in the clear/);
    await refusal(encryptWallet(dir, "short"), /at least 8 characters/);

    await encryptWallet(dir, "four plain words here");
    await refusePlainColdKeys(env);
    assert.equal(JSON.parse(readFileSync(keyPath(dir, "owner"), "utf8")).version, 3);
    await refusal(walletKey(dir, "owner"), /is encrypted/, /FOGA_PASSPHRASE/);
    await refusal(walletKey(dir, "owner", "other plain words"), /does not open with this passphrase/);
    assert.equal((await loadKey("guardian", { env, passphrase: "four plain words here" })).address, addresses.guardian);
    assert.equal((await walletKey(dir, "operator")).address, addresses.operator);
  });

  it("gets a new operator's key, and keeps the old one and the other two", async () => {
    const { dir, addresses: before } = await newWallet();
    const { addresses } = await rotateOperator({ dir, addresses: before });
    assert.notEqual(addresses.operator, before.operator);
    assert.deepEqual((await readWallet(dir)).addresses, { ...before, operator: addresses.operator });
    assert.equal((await walletKey(dir, "operator")).address, addresses.operator);
    assert.equal((await readKeyFile(join(dir, `operator-${before.operator}.key`), "It")).address, before.operator);
  });
});
