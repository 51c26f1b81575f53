// One of several processes that share a key and a store: it makes ten payments of its own and ten that all attempt.
import { http } from "viem";
import { mnemonicToAccount } from "viem/accounts";
import { transfer } from "../../core/chain/call.ts";
import { openChain } from "../../core/chain/chain.ts";
import { DEVELOPMENT_PHRASE } from "../../core/chain/keys.ts";
import { createSender } from "../../core/sender/sender.ts";
import { openStore } from "../../core/store/store.ts";

const [port, path, name] = process.argv.slice(2);
const { request } = http(`http://127.0.0.1:${port}`, { retryCount: 0 })({});
const store = await openStore(path);
const sender = createSender({
  chain: await openChain({ endpoints: [{ name: "local", request }] }),
  store: store.cell("shared"),
});
const account = mnemonicToAccount(DEVELOPMENT_PHRASE, { addressIndex: 1 });

const keys = Array.from({ length: 10 }, (_, index) => [`${name}.${index}`, `common.${index}`]).flat();
const call = transfer("0x000000000000000000000000000000000000bEEF", 1n);
await Promise.all(keys.map((key) => sender.send({ keys: [key], account, call })));
await store.close();
