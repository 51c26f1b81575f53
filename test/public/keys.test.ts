import assert from "node:assert/strict";
import { mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { mnemonicToAccount, privateKeyToAddress } from "viem/accounts";
import { feeFloorIn } from "../../tasks/genesis/budget.ts";
import { ROLES } from "../../tasks/genesis/roles.ts";
import { saveSecret } from "../../tasks/keys/secret-file.ts";
import { scratchDir } from "../support/files.ts";
import { scratchFoga } from "../support/foga.ts";
import { assertRefused } from "../support/project.ts";

const modeOf = (path) => statSync(path).mode & 0o777;

describe("the keys of a public genesis", () => {
  it("come from a phrase in a closed file, are listed, and are exported one at a time, unprinted (GEN-12)", async () => {
    const foga = scratchFoga();
    const made = await foga.run(["keys", "new"]);
    const phrasePath = join(foga.home, "genesis.phrase");
    const phrase = readFileSync(phrasePath, "utf8").trim();
    const addresses = ROLES.map((_, addressIndex) => mnemonicToAccount(phrase, { addressIndex }).address);
    assert.deepEqual(made.stdout.match(/0x\w{40}/g), addresses);
    assert.deepEqual((await foga.run(["keys", "show"])).stdout.match(/0x\w{40}/g), addresses);

    const exported = await foga.run(["keys", "export", "--role", " Operator.a"]);
    const keyPath = join(foga.home, "operator.A.key");
    const key = readFileSync(keyPath, "utf8").trim();
    assert.equal(privateKeyToAddress(key), addresses[5]);
    assert.deepEqual([modeOf(phrasePath), modeOf(keyPath)], [0o600, 0o600]);
    assert.ok(!JSON.stringify(made).includes(phrase) && !JSON.stringify(exported).includes(key.slice(2)));
  });

  it("are never written over a file, or into a repository (GEN-12)", async () => {
    const folder = scratchDir();
    const [taken, inside] = [join(folder, "taken"), join(folder, "project/secrets/phrase")];
    writeFileSync(taken, "earlier");
    mkdirSync(join(folder, "project/.git"), { recursive: true });

    await assert.rejects(saveSecret(taken, "later"), { message: `${taken} exists, and is left as it is.` });
    await assert.rejects(saveSecret(inside, "secret"), { message: /is inside the repository .*project,/ });
    assert.equal(readFileSync(taken, "utf8"), "earlier");
  });

  it("pay no less than FOGA_FEE_FLOOR_GWEI, which must be a number of gwei (GEN-13)", () => {
    const floorOf = (FOGA_FEE_FLOOR_GWEI) => feeFloorIn({ FOGA_FEE_FLOOR_GWEI });
    assert.deepEqual([undefined, "", " 2 ", ".5"].map(floorOf), [10n ** 8n, 10n ** 8n, 2n * 10n ** 9n, 5n * 10n ** 8n]);
    for (const text of ["0,1", "-1", "100000000"]) {
      assert.throws(() => floorOf(text), { message: `FOGA_FEE_FLOOR_GWEI cannot be "${text}".` });
    }
  });
});

describe("zk setup", () => {
  it("refuses a folder that is in use before it keeps the machine busy", async () => {
    const folder = scratchDir();
    writeFileSync(join(folder, "credential.zkey"), "earlier");
    const refusal = await scratchFoga().run(["zk", "setup"], { FOGA_ZK_DIR: folder });
    assertRefused(refusal, /is in use, and a setup replaces nothing/, /FOGA_ZK_DIR/);
    assert.equal(refusal.stdout, "");
  });

  it("refuses a --ptau that is no file, and does not go on without the ceremony", async () => {
    const folder = scratchDir();
    const refusal = await scratchFoga().run(["zk", "setup", "--ptau", "absent.ptau"], { FOGA_ZK_DIR: folder });
    assertRefused(refusal, /^There is no file absent\.ptau\.$/, /a ceremony's \.ptau file/);
    assert.equal(refusal.stdout, "");
  });
});
