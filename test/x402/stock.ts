import { once } from "node:events";
import { serve } from "@hono/node-server";
import { x402Facilitator } from "@x402/core/facilitator";
import { HTTPFacilitatorClient } from "@x402/core/server";
import { toFacilitatorEvmSigner } from "@x402/evm";
import { ExactEvmScheme as FacilitatorScheme } from "@x402/evm/exact/facilitator";
import { ExactEvmScheme as ServerScheme } from "@x402/evm/exact/server";
import { paymentMiddleware, x402ResourceServer } from "@x402/hono";
import { Hono } from "hono";
import { createWalletClient, custom, publicActions } from "viem";

// The x402 libraries' own facilitator and server, on loopback.

async function listen(app) {
  const server = serve({ fetch: app.fetch, hostname: "127.0.0.1", port: 0 });
  await once(server, "listening");
  return { url: `http://127.0.0.1:${server.address().port}`, close: () => server.close().closeAllConnections() };
}

/** `answer`, while it is set, replaces the settlement. */
export async function startFacilitator(chain, { address }) {
  const transport = custom(chain.provider, { retryCount: 0 });
  const client = createWalletClient({ account: address, transport, pollingInterval: 20 }).extend(publicActions);
  const signer = toFacilitatorEvmSigner({
    ...client,
    address,
    writeContract: (call) => client.writeContract({ ...call, chain: null }),
  });
  const facilitator = new x402Facilitator().register(`eip155:${chain.reader.chainId}`, new FacilitatorScheme(signer));

  const state = { answer: undefined };
  const app = new Hono().get("/supported", (context) => context.json(facilitator.getSupported()));
  for (const step of ["verify", "settle"]) {
    app.post(`/${step}`, async (context) => {
      const { paymentPayload, paymentRequirements } = await context.req.json();
      const replaced = step === "settle" ? state.answer : undefined;
      return context.json(replaced ?? (await facilitator[step](paymentPayload, paymentRequirements)));
    });
  }
  return Object.assign(state, await listen(app));
}

/** Sells each of `routes`, a handler by path. Paid requests wait for `opens`, and meet a 503 while `isDown`. */
export async function startShop({ facilitator, network, payTo, asset, amount, routes }) {
  const price = { asset, amount, extra: { name: "Dollar", version: "2" } };
  const accepts = { scheme: "exact", network, payTo, price };
  const server = new x402ResourceServer(new HTTPFacilitatorClient({ url: facilitator.url }));
  const priced = Object.fromEntries(Object.keys(routes).map((path) => [path, { accepts }]));

  const state = { isDown: false, payments: [], requests: 0 };
  const app = new Hono();
  app.use(async (context, next) => {
    state.requests++;
    const payment = context.req.header("payment-signature");
    if (!payment) return next();
    state.payments.push(payment);
    await state.opens;
    return state.isDown ? context.text("down", 503) : next();
  });
  app.use(paymentMiddleware(priced, server.register(network, new ServerScheme())));
  for (const [path, handler] of Object.entries(routes)) app.all(path, handler);
  app.get("/free", (context) => context.text("gratis"));
  app.get("/elsewhere", (context) => {
    const offer = { ...accepts, ...price, network: "eip155:8453", maxTimeoutSeconds: 60 };
    return context.body(null, 402, { "payment-required": btoa(JSON.stringify({ x402Version: 2, accepts: [offer] })) });
  });
  return Object.assign(state, await listen(app));
}
