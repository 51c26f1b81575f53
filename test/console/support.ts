import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { createWalletClient, custom } from "viem";
import { serveEntrances } from "../../features/entrances.ts";
import { apiKeys } from "../../node/access/keys.ts";
import { ROOMY, startMarket } from "../gates/market.ts";

/** A served cell with 1 ETH, whose node has the operator's key alone, and an agent that reaches it over MCP. */
export async function startConsole({ config } = {}) {
  const market = await startMarket({ budget: { ...ROOMY, dailyValueWei: "0.9 ETH", perOperationValueWei: "0.5 ETH" } });
  await market.reopen({ keys: { operator: market.keys.operator }, config });
  const server = await serveEntrances(market.catalog, { listen: "127.0.0.1:0" });

  const headers = { authorization: `Bearer ${await apiKeys(market.cell.store).create({ id: "agent" })}` };
  const agent = new Client({ name: "agent", version: "1.0.0" });
  await agent.connect(new StreamableHTTPClientTransport(new URL(`${server.url}/mcp`), { requestInit: { headers } }));

  return {
    market,
    url: server.url,
    /** What the agent's model would read. */
    overMcp: async (name, input) => (await agent.callTool({ name, arguments: input })).content[0].text,

    async close() {
      await agent.close();
      await server.close();
      await market.close();
    },
  };
}

/** Gives a page an EIP-1193 wallet that signs with a real key. It begins on another chain, and keeps what it is asked. */
export async function injectWallet(page, chain, account) {
  const wallet = { account, chainId: "0x1", asked: [], declines: false };
  const methods = {
    eth_requestAccounts: () => [wallet.account.address.toLowerCase()],
    eth_chainId: () => wallet.chainId,
    wallet_switchEthereumChain: ({ chainId }) => Object.assign(wallet, { chainId }) && null,
    personal_sign: (raw) => wallet.account.signMessage({ message: { raw } }),
    eth_signTypedData_v4: (_, json) => wallet.account.signTypedData(JSON.parse(json)),
    eth_sendTransaction: ({ to, data, value }) =>
      createWalletClient({ account: wallet.account, transport: custom(chain.provider) }).sendTransaction({
        chain: { id: Number(wallet.chainId) },
        ...{ to, data, value: BigInt(value) },
      }),
  };

  await page.exposeFunction("askWallet", ({ method, params }) => {
    if (wallet.declines) throw new Error("User rejected the request.");
    wallet.asked.push({ method, params });
    return methods[method](...params);
  });
  await page.addInitScript(() => {
    window.ethereum = { request: (call) => window.askWallet(call) };
  });
  return wallet;
}

export const press = (within, name) => within.getByRole("button", { name, exact: true }).click();

export async function visit(page, title) {
  await page.getByRole("navigation").getByRole("link", { name: title }).click();
  await page.getByRole("heading", { level: 1, name: title }).waitFor();
}
