import assert from "node:assert/strict";
import { join } from "node:path";
import { ExactEvmScheme } from "@x402/evm/exact/client";
import { wrapFetchWithPayment, x402Client } from "@x402/fetch";
import { generatePrivateKey, privateKeyToAccount } from "viem/accounts";
import { writeFolder } from "../../core/packages/folder.ts";
import { startHost } from "../../tasks/node/cells.ts";
import { template } from "../../tasks/skill/templates.ts";
import { outputOf } from "../gates/market.ts";
import { editFile } from "../support/cell.ts";
import { startTenants } from "./support.ts";

describe("hosted cells that sell by x402", () => {
  let tenants, host, usdc;

  before(async () => {
    tenants = await startTenants({ ada: { groups: ["x402"] }, bob: { groups: ["x402"] } });
    usdc = await tenants.ada.chain.deployMock("AuthorizedToken");
    for (const rig of [tenants.ada, tenants.bob]) {
      await writeFolder(join(rig.cell.config.skills.dir, "count"), template("count", "code"));
      outputOf(await rig.invoke("skill_mint", { skill: "count" }));
      const tokens = { USDC: { address: usdc.address } };
      editFile(rig.configPath, { policy: { tokens, x402: { prices: { count: "0.05 USDC" } } } });
    }
    host = await startHost({ folder: tenants.folder, endpoints: tenants.endpoints, listen: "127.0.0.1:0" });
  });
  after(async () => {
    await host.stop();
    await tenants.close();
  });

  it("are each paid under their prefix by a stock client, and take no payment that is another's", async () => {
    const { ada, bob } = tenants;
    const buyer = privateKeyToAccount(generatePrivateKey());
    await ada.rival.do(usdc.call("mint", [buyer.address, 10n ** 6n]));
    const client = new x402Client().register(`eip155:${ada.cell.chain.id}`, new ExactEvmScheme(buyer));
    client.setSpendControls({ allowedAssets: true });
    const urlOf = (name) => `${host.url}/cells/${name}/x402/count`;
    const order = { method: "POST", headers: { "content-type": "application/json" }, body: '{"text": "two words"}' };
    assert.equal((await (await fetch(urlOf("ada"), order)).json()).resource.url, urlOf("ada"));

    let headers;
    function noting(request) {
      ({ headers } = request);
      return fetch(request);
    }
    const bought = await wrapFetchWithPayment(noting, client)(urlOf("ada"), order);
    assert.equal(bought.status, 200, await bought.text());

    const { error } = await (await fetch(urlOf("bob"), { ...order, headers })).json();
    assert.equal(error, `The payment must be 50000 to ${bob.address}.`);
    assert.deepEqual(await Promise.all([ada, bob].map(({ address }) => usdc.read("balanceOf", [address]))), [
      50_000n,
      0n,
    ]);
  });
});
