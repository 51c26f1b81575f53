import assert from "node:assert/strict";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { inspect } from "node:util";
import { runJob } from "../../core/sender/job.ts";
import { isDatabaseUrl, shownLocation } from "../../core/store/location.ts";
import { atomically, openStore } from "../../core/store/store.ts";
import { ask, describePostgres, isPostgresInstalled, startPostgres } from "../support/postgres.ts";
import { startRig } from "./rig.ts";

const LOST = {
  name: "StoreUnavailable",
  message: "The store's database is unavailable (this process lost its claim on the work).",
};

/** Stands before a server. After `cutCommit`, the next commit reaches it and its answer never comes back. */
async function relayTo(url) {
  const { port } = new URL(url);
  let isCutting = false;
  const relay = createServer((client) => {
    const server = connect(port, "127.0.0.1");
    for (const [from, to] of [
      [client, server],
      [server, client],
    ])
      from.on("error", () => {}).on("close", () => to.destroy());
    client.pipe(server);
    server.on("data", (answer) => {
      if (!(isCutting && answer.includes("COMMIT"))) return client.write(answer);
      isCutting = false;
      client.destroy();
    });
  });
  await once(relay.listen(0, "127.0.0.1").unref(), "listening");
  return { url: Object.assign(new URL(url), { port: relay.address().port }).href, cutCommit: () => (isCutting = true) };
}

describe("a store's location", () => {
  it("is shown without its password, however that is written", () => {
    const secrets = ["s3cret", "s3/cret", "s3?cret", "s3#cret", "s3@cret", "s3?c=ret"];
    const urls = [
      ...secrets.map((secret) => ` PostgreSQL://me:${secret}@db/foga`),
      "postgres://db/foga?password=s3@cret",
      "postgress://me:s3cret@db/foga",
    ];
    for (const url of urls) assert.doesNotMatch(shownLocation(url), /s3|ret/);
    assert.equal(shownLocation("postgres://me:s3cret@db:5433/foga?password=s3cret"), "postgres://db:5433/foga");
  });

  it("is a file unless it begins as a URL does, and a mistyped URL is refused", async () => {
    assert.deepEqual(["postgres.sqlite", "C://cells/a@b.sqlite", ":memory:"].filter(isDatabaseUrl), []);
    await assert.rejects(openStore("mysql://me:s3cret@127.0.0.1/foga"), {
      message: "mysql://127.0.0.1/foga cannot be opened as a store (a database's URL begins with postgres://).",
    });
  });
});

describePostgres(
  "a store in PostgreSQL",
  () => {
    let server;
    let url;
    const closing = [];
    before(async () => {
      server = await startPostgres();
    });
    beforeEach(async () => {
      url = await server.freshDatabase();
    });
    afterEach(() => Promise.all(closing.splice(0).map(({ close }) => close())));
    after(() => server.close());

    async function opened(opening) {
      closing.push(await opening);
      return opening;
    }
    const open = (location = url) => opened(openStore(location));
    const withPassword = (password) => Object.assign(new URL(url), { password }).href;

    it("takes its password from PGPASSWORD", async () => {
      process.env.PGPASSWORD = server.password;
      const store = await open(withPassword("")).finally(() => delete process.env.PGPASSWORD);
      assert.deepEqual(await store.origin(), {});
    });

    it("says that a password is wrong, and shows it nowhere", async () => {
      const error = await openStore(withPassword("s3cret")).catch((error) => error);
      const reason = 'password authentication failed for user "foga"';
      assert.equal(error.message, `${shownLocation(url)} cannot be opened as a store (${reason}).`);
      assert.doesNotMatch(inspect(error, { depth: null, showHidden: true }), /s3cret/);
    });

    it("refuses a database that could not hold all text", async () => {
      await ask(url, "create database narrow template template0 encoding latin1");
      const narrow = Object.assign(new URL(url), { pathname: "narrow" }).href;
      await assert.rejects(openStore(narrow), { message: /\(its encoding is LATIN1, and it must be UTF8\)\.$/ });
    });

    it("lets one cell write and all read while another is busy, with more writers waiting than there are connections", async () => {
      const [store, other] = [await open(), await open()];
      const [begun, done] = [Promise.withResolvers(), Promise.withResolvers()];
      const busy = atomically(other.cell("busy"), () => {
        begun.resolve();
        return done.promise;
      });
      await begun.promise;
      const waiting = Array.from({ length: 30 }, (_, n) => store.cell("busy").facts.set(`n${n}`, n));

      await store.cell("free").facts.set("written", true);
      assert.deepEqual(await store.cell("busy").facts.all(), {});
      done.resolve();
      await Promise.all([busy, ...waiting]);
      assert.equal(Object.keys(await store.cell("busy").facts.all()).length, 30);
    });

    it("refuses to commit a step that ignored a failed statement", async () => {
      const step = atomically((await open()).cell("a"), ({ db }) =>
        db
          .selectFrom("nothing")
          .selectAll()
          .execute()
          .catch(() => {}),
      );
      await assert.rejects(step, { message: "A transaction went on after one of its statements failed." });
    });

    it("refuses the writes of one whose claim is lost, and no others", async () => {
      const [old, next] = [await open(), await open()];
      const claim = await old.claims.take("work");
      const { facts } = old.cell("a");
      await claim.guard(() => facts.set("by", "the holder"));

      await ask(
        url,
        "select pg_terminate_backend(pid, 60000) from (select distinct pid from pg_locks where locktype = 'advisory') held",
      );
      assert.ok(await next.claims.take("work"));
      await assert.rejects(
        claim.guard(() => facts.set("by", "the deposed")),
        LOST,
      );
      assert.equal(claim.lost.aborted, true);

      await facts.set("other", true);
      assert.deepEqual(await facts.all(), { by: "the holder", other: true });
      await claim.release(false);
      assert.equal(await old.claims.take("work"), undefined);
    });

    it("waits through a crash of the server, and undoes the step that it cut short", async () => {
      const cell = (await open()).cell("a");
      const step = atomically(cell, async ({ facts }) => {
        await facts.set("half", true);
        await server.stop();
        await facts.set("whole", true);
      });
      await assert.rejects(step, { name: "StoreUnavailable" });

      await Promise.all([cell.facts.set("next", true), cell.facts.all(), server.start()]);
      assert.deepEqual(await cell.facts.all(), { next: true });
    });

    it("leaves a job open through a restart, and its next run pays only what is left", async () => {
      const { store, boot, paid } = await opened(startRig({ path: url }));
      const { pay } = await boot();
      const reserve = { value: 0n, fees: 0n };
      await store.jobs.accept({ id: "j", kind: "k", caller: "c", input: 1, inputHash: "0x02", reserve });

      async function run(between) {
        const claim = await store.claims.take("j");
        async function perform(scope) {
          await pay(`${scope}first`, 1n, { job: "j" });
          await between?.();
          await pay(`${scope}second`, 10n, { job: "j" });
        }
        const job = await store.jobs.find("j");
        return claim
          .guard(() => runJob(store, job, { async simulate() {}, perform }))
          .finally(() => claim.release(false));
      }

      await assert.rejects(
        run(() => server.restart("fast")),
        LOST,
      );
      assert.deepEqual([(await store.jobs.find("j")).status, await paid()], ["running", 1n]);
      assert.deepEqual([(await run()).status, await paid()], ["done", 11n]);
    });

    it("pays once when the answer to the commit of a signed transaction is lost", async () => {
      const relay = await relayTo(url);
      const { store, boot, paid, account } = await opened(startRig({ path: relay.url }));
      const { pay } = await boot();
      const signTransaction = (unsigned) => account.signTransaction(unsigned).finally(relay.cutCommit);

      await assert.rejects(pay("rent", 1n, { account: { ...account, signTransaction } }), { name: "StoreUnavailable" });
      const { status, hashes } = await store.operations.find("rent");
      assert.deepEqual([status, await paid()], ["sent", 0n]);

      await pay("later", 10n);
      assert.deepEqual([(await pay("rent")).transactionHash, await paid()], [hashes[0], 11n]);
    });
  },
  isPostgresInstalled,
);
