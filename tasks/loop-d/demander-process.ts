import type { Hex } from "viem";
import { privateKeyToAccount } from "viem/accounts";
import { bareActor } from "../../core/chain/actor.ts";
import { openChain } from "../../core/chain/chain.ts";
import { runFlow } from "../../core/flows/flow.ts";
import { postTender, type TenderOffer } from "../../core/flows/post-tender.ts";
import { createSender } from "../../core/sender/sender.ts";
import { openStore } from "../../core/store/store.ts";
import type { Book } from "../../core/world/book.ts";
import { connectWorld } from "../../core/world/world.ts";
import { endpointAt } from "../../node/endpoints.ts";
import { answerParent } from "./party.ts";

type Posting = { rpc: string; book: Book; key: Hex; storePath: string; name: string; offer: TenderOffer };

const demander = {
  /** Posts a tender from the demander's own key and store, and gives its id. */
  async post({ rpc, book, key, storePath, name, offer }: Posting): Promise<bigint> {
    const chain = await openChain({ endpoints: [endpointAt(rpc)] });
    const store = await openStore(storePath);
    const signer = createSender({ chain, store: store.cell("demander") }).signer(privateKeyToAccount(key));
    const flow = postTender(bareActor(signer), connectWorld(book, chain.reader), offer);
    return (await runFlow(name, flow).finally(store.close)).tokenId;
  },
};

export type Demander = typeof demander;

answerParent(demander);
