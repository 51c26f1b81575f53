import assert from "node:assert/strict";
import { hexToString, parseEther } from "viem";
import { parseSiweMessage } from "viem/siwe";
import { passesOf } from "../../features/console/passes.ts";
import { holdsOf } from "../../node/governance/holds.ts";
import { assertRefusal, outputOf, SKILL } from "../gates/market.ts";
import { browserPath, launchBrowser } from "../support/browser.ts";
import { scratchFoga } from "../support/foga.ts";
import { send } from "../support/http.ts";
import { injectWallet, press, startConsole, visit } from "./support.ts";

const MARKUP = '<img src=x onerror="window.hit=1">';
const HOSTILE = `${MARKUP}\u001b[2J\u202eHTE 1`;
const SHOWN = `${MARKUP}\\u001b[2J\\u202eHTE 1`;
const PUBLIC = "https://cell.example";

describe("the console", () => {
  let market, url, overMcp, close;
  before(async () => {
    ({ market, url, overMcp, close } = await startConsole({
      config: { groups: ["memory"], runtime: { http: { publicUrl: PUBLIC } } },
    }));
  });
  after(() => close());

  const ask = (name, body, headers) => send(url, `/console/${name}`, { body, headers: { origin: url, ...headers } });
  const outcome = ({ status, body }) => [status, body.reason];
  const invoke = (session, name, input = {}) => ask("invoke", { session, calls: [{ name, input }] });
  const newSession = async (signer) => (await passesOf(market.cell.store, "session").issue(signer)).token;

  async function later(minutes, work) {
    const { now } = Date;
    Date.now = () => now() + minutes * 60_000;
    return work().finally(() => {
      Date.now = now;
    });
  }

  describe("at its door", () => {
    async function answered(key, headers) {
      const { challenge, message } = (await ask("challenge", { signer: market.keys.owner.address }, headers)).body;
      return { challenge, signature: await key.signMessage({ message }) };
    }

    it("takes the owner's signature once, in time, and only at the origin that it was made for", async () => {
      const answer = await answered(market.keys.owner);
      assert.deepEqual(outcome(await ask("answer", answer, { origin: PUBLIC })), [
        401,
        `This node made no such challenge for ${PUBLIC}. Sign in again.`,
      ]);
      assert.deepEqual(outcome(await later(6, () => ask("answer", answer))), [
        401,
        "The signature has expired. Sign again.",
      ]);

      const { token } = (await ask("answer", answer)).body;
      assert.equal((await invoke(token, "cell_status")).body[0].output.account, market.address);
      assert.deepEqual(outcome(await ask("answer", answer)), [
        401,
        "This signed request was already used. Sign it again.",
      ]);
    });

    it("makes no challenge for a name that a wallet's message cannot hold", async () => {
      const site = { host: "[::1]:8787", origin: "http://[::1]:8787" };
      assert.deepEqual(outcome(await ask("challenge", { signer: market.keys.owner.address }, site)), [
        403,
        "A wallet cannot sign in at [::1]:8787. Open it at localhost, or at runtime.http.publicUrl, or use a link.",
      ]);
    });

    it("lets no other key in, and throws out one that has no role any more", async () => {
      const { owner, operator } = market.keys;
      const noRole = [401, `${operator.address} is neither this cell's owner nor its guardian.`];
      assert.deepEqual(outcome(await ask("challenge", { signer: operator.address })), noRole);
      assert.deepEqual(outcome(await invoke(await newSession(operator.address), "cell_status")), noRole);
      assert.deepEqual(outcome(await ask("answer", await answered(operator))), [
        401,
        `This is not the signature of ${owner.address} on the challenge.`,
      ]);
    });

    it("ends a session after half an hour or a sign-out, and takes no link for one", async () => {
      const ended = [401, "Your session has ended. Sign in again."];
      const session = await newSession();
      assert.equal((await later(29, () => invoke(session, "hold_list"))).status, 200);
      assert.deepEqual(outcome(await later(31, () => invoke(session, "hold_list"))), ended);
      await ask("leave", { session });
      assert.deepEqual(outcome(await invoke(session, "hold_list")), ended);

      const { token: link } = await passesOf(market.cell.store, "link").issue();
      assert.deepEqual(outcome(await invoke(link, "hold_list")), ended);
      assert.match((await later(11, () => ask("link", { link }))).body.reason, /^This link is used or has expired/);
    });

    it("answers no other page, not even one on this machine", async () => {
      const body = { session: await newSession(), calls: [] };
      const refused = [403, "Only the console's own page may ask this."];
      assert.deepEqual(outcome(await ask("invoke", body, { origin: "http://127.0.0.1:3000" })), refused);
      assert.deepEqual(outcome(await send(url, "/console/invoke", { body })), refused);
      assert.equal((await ask("invoke", body, { origin: PUBLIC })).status, 200);
    });

    it("lets a session spend nothing, and only build the guardian's stop", async () => {
      const session = await newSession();
      for (const name of ["tender_mint", "withdraw", "plan_run"]) {
        const [answer] = (await invoke(session, name, market.minting())).body;
        assertRefusal(answer, "permission", new RegExp(`^The console cannot ask for ${name}.$`));
      }
      const [built] = (await invoke(session, "guardian_suspend", { reason: "test" })).body;
      assert.deepEqual([built.as, built.calls.length], [market.keys.guardian.address, 1]);
      assert.equal(outputOf(await market.invoke("safety_status")).verdict, "Satisfied");
    });

    it("serves the page under a strict policy, and no file but the page's", async () => {
      const { headers } = await send(url, "/console");
      for (const rule of ["default-src 'none'", "script-src 'self'", "frame-ancestors 'none'"]) {
        assert.ok(headers["content-security-policy"].split("; ").includes(rule), rule);
      }
      for (const path of ["console/passes.ts", "console/page/..%2fpasses.ts", "console/page/none.js", "invoke"]) {
        assert.equal((await send(url, `/console/${path}`)).status, 404, path);
      }
    });

    it("stays open when an agent at the same address has used up the rate limit", async () => {
      const headers = { "x-forwarded-for": "192.0.2.7" };
      while ((await send(url, "/none", { headers })).status !== 429);
      assert.equal((await send(url, "/console", { headers })).status, 200);
      assert.equal((await ask("about", {}, headers)).status, 200);
    });
  });

  describe("in Chromium", () => {
    if (browserPath === undefined) return void it("skipped, because there is no Chromium on PATH");

    let browser, page, dialog, wallet;
    const [requested, faults] = [[], []];
    before(async () => {
      browser = await launchBrowser();
      page = await browser.newPage({ viewport: { width: 390, height: 800 } });
      page.setDefaultTimeout(90_000);
      page.on("request", (request) => requested.push(request.url()));
      page.on("pageerror", (error) => faults.push(error.message));
      page.on("console", (line) => /Content Security|Trusted/.test(line.text()) && faults.push(line.text()));
      dialog = page.getByRole("dialog");
      wallet = await injectWallet(page, market.chain, market.keys.owner);
      await page.goto(`${url}/console`);
    });
    after(() => browser.close());

    const lastAsked = () => wallet.asked.at(-1).params;
    const told = (text) => page.getByRole("status").getByText(text).waitFor();
    const fitsPhone = async () => assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);

    async function hold(name, input) {
      const [, holdId] = /^held: .*hold (h\w+)\)$/.exec(await overMcp(name, input));
      await page.locator(`[data-key=${holdId}]`).press("Enter");
      await dialog.waitFor();
      return holdId;
    }

    it("signs the owner in with a message for this origin and this cell", async () => {
      await press(page, "Sign in with a wallet");
      await page.getByText("Needs you").waitFor();
      const { domain, statement, chainId } = parseSiweMessage(hexToString(lastAsked()[0]));
      assert.deepEqual([domain, chainId], [new URL(url).host, market.cell.chain.id]);
      assert.ok(statement.includes(market.address));
    });

    it("shows an agent's large spend as it is held, has the wallet sign what it shows, and runs it once", async () => {
      const [request, before] = [market.minting({ rewardWei: "0.3 ETH" }), await market.balance()];
      const holdId = await hold("tender_mint", request);
      assert.equal(await page.title(), "(1) test · FOGA");
      const shown = await dialog.innerText();
      assert.match(shown, /It pays 0\.3 ETH\./);

      wallet.declines = true;
      await press(dialog, "Approve");
      await dialog.getByText("User rejected the request.").waitFor();
      assert.equal(await market.balance(), before);

      wallet.declines = false;
      await press(dialog, "Approve");
      await told(`The hold ${holdId} is released. It is done.`);
      const { domain, message } = JSON.parse(lastAsked()[1]);
      const { verdict, ...words } = message;
      assert.equal(verdict, "approve");
      for (const signed of [...Object.values(words), domain.verifyingContract])
        assert.ok(shown.includes(signed), signed);

      assert.equal(JSON.parse(await overMcp("tender_mint", request)).idempotent, true);
      assert.equal(before - (await market.balance()), parseEther("0.3"));
    });

    it("never runs a vetoed one", async () => {
      const [request, sent] = [market.minting({ rewardWei: "0.31 ETH" }), await market.sentByOperator()];
      const holdId = await hold("tender_mint", request);
      await press(dialog, "Veto");
      await told(`The hold ${holdId} is vetoed. It will never run.`);

      await market.catalog.resume();
      assert.match(await overMcp("tender_mint", request), /^refused at hold: The hold \w+ was vetoed/);
      assert.equal(await market.sentByOperator(), sent);
    });

    it("grants a lease, and revokes it", async () => {
      const leaseId = await hold("lease_request", { capabilities: ["tender_fund"], calls: 3 });
      await press(dialog, "Grant");
      await told("It is done.");
      await visit(page, "Leases");
      await page.locator(`[data-key=${leaseId}]`).click();
      await press(dialog, "Revoke");
      await told("The lease of key:agent is revoked.");
      assert.match(await overMcp("tender_fund", { tokenId: "1", amountWei: "1" }), /^refused at lease: .*revoked/);
    });

    it("shows hostile text in a tender, a skill's name or a reason as text, here and in the terminal", async () => {
      const task = { skill: HOSTILE, packageHash: market.packageHash, input: { note: MARKUP, long: "w".repeat(300) } };
      const { tokenId } = await market.post({ task });
      await market.cell.follower.catchUp();
      await visit(page, "Tenders");
      await press(page.getByRole("row").filter({ hasText: SHOWN }), "Details");
      await dialog.getByText(JSON.stringify(MARKUP)).waitFor();
      await page.keyboard.press("Escape");
      await fitsPhone();

      assert.match(await overMcp("tender_precheck", { tokenId }), /"gate":"skill".*<img src=x/);
      await visit(page, "Decisions");
      await page.getByText(/^skill: .*<img src=x.*\\u202eHTE 1/).waitFor();

      const [waiting] = await holdsOf(market.cell.store).list({ limit: 1 });
      const words = { summary: HOSTILE, reasons: [HOSTILE] };
      await holdsOf(market.cell.store).add({ ...waiting, ...words, id: "h00000000000a", status: "waiting" });
      await visit(page, "Holds");
      await press(page, "Review");
      await dialog.getByText(SHOWN).nth(1).waitFor();
      await page.keyboard.press("Escape");
      assert.deepEqual(await page.evaluate(() => [window.hit, document.querySelector("img[onerror]")]), [
        undefined,
        null,
      ]);

      await market.serveRpc();
      const { stdout } = await scratchFoga().run(["cell", "tender_list", "--cell", market.configPath]);
      assert.ok(stdout.includes("<img src=x"), stdout);
      assert.doesNotMatch(stdout, /[^\P{Cc}\n]|\p{Bidi_Control}/u);
    });

    it("shows a contradiction, lets the owner keep one side, and draws what that superseded", async () => {
      const claim = (value, text) => ({ kind: "claim", subject: "acme", axis: "payment", value, text });
      const proposals = [claim("prompt", MARKUP), claim("late", "It pays late"), claim("refused", "It never pays")];
      outputOf(await market.invoke("memory_create", { space: "deals" }));
      outputOf(await market.invoke("memory_record", { space: "deals", basedOn: 1, source: "a call", proposals }));

      await visit(page, "Memory");
      const side = (dispute) =>
        page.getByRole("row").filter({ hasText: dispute }).getByRole("cell").filter({ hasText: "It pays late" });
      await press(side("both prompt and late"), "Keep this");
      await told("the other claim is superseded.");
      await press(side("both late and refused"), "Lineage");
      await dialog.locator("svg").first().waitFor();
      assert.match(await dialog.textContent(), /claim c\d+, superseded.*<img src=x/);
      await page.keyboard.press("Escape");
      await fitsPhone();
    });

    it("shows what was earned, the jobs and the record, on a phone", async () => {
      outputOf(await market.invoke("tender_submit", (await market.post()).submission));
      await market.cell.follower.catchUp();
      const expected = { Earnings: SKILL, Jobs: "tender_submit", Record: "tender_mint" };
      for (const [title, text] of Object.entries(expected)) {
        await visit(page, title);
        await page.getByRole("row").filter({ hasText: text }).first().waitFor();
        await fitsPhone();
      }
    });

    it("stops the cell from the guardian's wallet alone, with the transaction that it shows, and resumes it", async () => {
      await press(page, "Stop");
      await press(dialog, "Send with wallet");
      await dialog
        .getByText(`Switch your wallet to the guardian's account (${market.keys.guardian.address}).`)
        .waitFor();

      wallet.account = market.keys.guardian;
      const shown = await dialog.innerText();
      await press(dialog, "Send with wallet");
      await page.getByRole("banner").getByText("Stopped").waitFor();
      const [{ to, data }] = lastAsked();
      assert.ok(shown.includes(to) && shown.includes(data));
      assert.match(await overMcp("tender_mint", market.minting()), /^refused at safety: /);

      await press(page, "Stop");
      await press(dialog, "Stop everything instead");
      await dialog.and(page.getByLabel("Stop the cell")).waitFor({ state: "detached" });
      await press(dialog, "Send with wallet");
      await dialog.waitFor({ state: "detached" });
      assert.ok(outputOf(await market.invoke("safety_status")).restrictions.includes("fullStop"));

      await press(page, "Resume");
      await press(dialog, "Send with wallet");
      await page.getByRole("banner").getByText("Running").waitFor();
    });

    it("says so when the node is out of reach, instead of showing the cell as running", async () => {
      await page.context().setOffline(true);
      await page.getByText("The node does not answer. What you see may be out of date.").waitFor();
      await page.getByRole("banner").getByText("Unknown").waitFor();
      await page.context().setOffline(false);
    });

    it("signs a browser in by the command's link, once", async () => {
      const { stdout } = await scratchFoga().run(["node", "console", "--cell", market.configPath, "--url", `${url}/`]);
      for (const expected of ["Needs you", "This link is used or has expired."]) {
        await press(page, "Sign out");
        await page.getByText("Sign in with a wallet").waitFor();
        await page.goto(stdout.trim());
        await page.getByText(expected).waitFor();
        assert.equal(page.url(), `${url}/console`);
      }
    });

    it("has sent no request beyond its origin, and has broken no rule of its policy", () => {
      assert.deepEqual([...new Set(requested.map((each) => new URL(each).origin))], [url]);
      assert.deepEqual(faults, []);
    });
  });
});
