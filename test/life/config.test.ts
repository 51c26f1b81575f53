import assert from "node:assert/strict";
import { chmodSync, lstatSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseEther } from "viem";
import { z } from "zod";
import { readBook } from "../../core/world/book.ts";
import { cellConfigSchema } from "../../node/config.ts";
import { loadConfig, setIdentityField } from "../../node/config-file.ts";
import { scratchDir } from "../support/files.ts";
import { refusal } from "./support.ts";

const [owner, operator, guardian, account] = ["1", "2", "3", "4"].map((digit) => `0x${digit.repeat(40)}`);
const FILE = {
  schema: "foga.cell-config/1",
  name: "finch",
  world: "../world.json",
  identity: { owner, operator, guardian },
  presence: { name: "Fink", description: "Liest Geschäftsberichte." },
};
const TEXT = JSON.stringify(FILE, null, 2);

function saved(content) {
  const path = join(scratchDir(), "cell.config.json");
  writeFileSync(path, content);
  return path;
}
const withFields = (fields) => loadConfig(saved(JSON.stringify({ ...FILE, ...fields })));

describe("a cell's file", () => {
  it("has defaults for all but identity and presence, and paths relative to itself (NODE-1)", async () => {
    const path = saved(TEXT);
    const { world, store, skills, policy, runtime } = await loadConfig(path);
    assert.deepEqual(
      [world, store, skills.dir, skills.inputDir, runtime.http.documentsDir],
      ["../world.json", "cell.sqlite", "skills", "inputs", "documents"].map((name) => join(dirname(path), name)),
    );
    assert.equal(policy.budget.dailyValueWei, parseEther("0.002"));
  });

  it("reads the same with a byte order mark, CRLF, comments and a trailing comma", async () => {
    const path = saved(TEXT);
    const clean = await loadConfig(path);
    writeFileSync(path, `\uFEFF// mine\r\n${TEXT.replace(/\n}$/, ", /* end */\n}").replaceAll("\n", "\r\n")}`);
    assert.deepEqual(await loadConfig(path), clean);
  });

  it("reads a keyword in any letter case", async () => {
    const { policy, access } = await withFields({
      policy: { tenders: { acceptance: [" Hashlock "] } },
      access: { signers: { default: "NONE" } },
    });
    assert.deepEqual([policy.tenders.acceptance, access.signers.default], [["hashlock"], "none"]);
    assert.deepEqual(z.encode(cellConfigSchema.shape.policy.unwrap(), policy).tenders.acceptance, ["hashlock"]);
  });

  it("refuses an unknown field with the nearest known name, in its block or in another", async () => {
    await refusal(
      withFields({ policy: { budget: { dailyValue: "1" } } }),
      /cell\.config\.json is not .*: policy\.budget\.dailyValue is unknown \(the nearest known field is policy\.budget\.dailyValueWei\)\.$/,
    );
    await refusal(withFields({ minRewardWei: "1" }), /the nearest known field is policy\.tenders\.minRewardWei/);
    await refusal(withFields({ RPC: "http://a" }), /RPC is unknown \(the nearest known field is rpc\)/);
    await refusal(
      withFields({ access: { signers: { allow: [{ address: owner, levle: "read" }] } } }),
      /allow\.0\.levle is unknown \(the nearest known field is access\.signers\.allow\.level\)/,
    );
  });

  for (const [fields, fault] of [
    [{ presence: undefined }, /: presence is missing\.$/],
    [{ schema: "foga.cell-config/2" }, /: it is a foga\.cell-config\/2, from a later release of FOGA/],
    [{ policy: { budget: { dailyGasWei: 5 } } }, /dailyGasWei must be text in quotes/],
    [{ policy: { budget: { dailyGasWei: "0.5" } } }, /dailyGasWei is finer than one wei; give a unit/],
    [{ policy: { budget: { dailyValueWei: "9".repeat(40) } } }, /dailyValueWei is more than an account can keep/],
    [{ policy: { tenders: { acceptance: ["nobody"] } } }, /acceptance\.0 must be "hashlock", "anyone" or an address/],
    [{ runtime: { heartbeatEverySeconds: 0 } }, /heartbeatEverySeconds must be more than 0/],
    [{ identity: { owner, operator: owner, guardian } }, /identity must have three different addresses/],
    [{ access: { signers: { allow: [{ level: "act" }] } } }, /allow\.0 must have either an address or an agentId/],
  ]) {
    it(`names the field and the fix for ${JSON.stringify(fields)}`, () => refusal(withFields(fields), fault));
  }

  it("refuses what is ambiguous, too large or too deep, and says where", async () => {
    const refused = (content, fault) => refusal(loadConfig(saved(content)), fault);
    await refused(TEXT.replace('"world"', '"name": "x",\n"world"'), /line 4 gives "name" a second time/);
    await refused(TEXT.replace('"finch",', '"finch"'), /not JSON at line 4, column 3 \(comma expected\)/);
    await refused(Buffer.from(TEXT, "latin1"), /not saved as UTF-8/);
    await refused(Buffer.from(`\uFEFF${TEXT}`, "utf16le"), /not saved as UTF-8/);
    await refused("[".repeat(100_000), /nested more than 64 deep/);
    await refused(" ".repeat(5 * 2 ** 20), /larger than 4 MB/);
    await refusal(loadConfig(scratchDir()), /not an ordinary file/);
    await refusal(loadConfig(join(scratchDir(), "none.json")), /There is no cell's file/, /cell new/);
  });

  it("takes a list of endpoints, and names the one that is no URL", async () => {
    const rpc = ["https://one.example", "https://two.example"];
    assert.deepEqual((await withFields({ rpc })).rpc, rpc);
    await refusal(withFields({ rpc: [rpc[0], "two.example"] }), /rpc.1 must be a URL that begins with http/);
  });

  it("shows no part of an RPC credential in a message", async () => {
    const broken = TEXT.replace('"world"', '"rpc": https://node.example/SECRET, "world"');
    const errors = [
      await refusal(loadConfig(saved(broken)), /not JSON at line 4/),
      await refusal(withFields({ rpc: "wss://node.example/SECRET" }), /rpc must be a URL that begins with http/),
    ];
    for (const { message, next } of errors) assert.doesNotMatch(message + next, /SECRET/);
  });

  it("takes the account and keeps the rest as it was written, with its mode and a link to it", async () => {
    const written = `\uFEFF// mine\n${JSON.stringify(FILE, null, "\t")}\n`.replaceAll("\n", "\r\n");
    const path = saved(written);
    const link = join(dirname(path), "link.json");
    chmodSync(path, 0o640);
    symlinkSync(path, link);

    await setIdentityField(link, "account", account);
    assert.equal(readFileSync(path, "utf8"), written.replace(`"${guardian}"`, `$&,\r\n\t\t"account": "${account}"`));
    assert.deepEqual([statSync(path).mode & 0o777, lstatSync(link).isSymbolicLink()], [0o640, true]);
  });

  it("shares its reader with a world's address book", async () => {
    await refusal(
      readBook(saved('\uFEFF{"schema": "foga.world/1",}')),
      /not a world's address book: worldId is missing/,
    );
  });
});
