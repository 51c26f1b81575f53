// The library. The Hardhat plugin is `foga/plugin`, and the Ignition module is `foga/world`.

// A world, and acting in it.
export { cellActor } from "./core/cell/actor.ts";
export { type Actor, bareActor } from "./core/chain/actor.ts";
export { type Chain, openChain } from "./core/chain/chain.ts";
export type { Endpoint } from "./core/chain/endpoints.ts";
export { FogaError } from "./core/errors.ts";
export { type Flow, runFlow } from "./core/flows/flow.ts";
export { fulfilTender, type Work } from "./core/flows/fulfil-tender.ts";
export { postTender, type TenderOffer } from "./core/flows/post-tender.ts";
export { readFolder } from "./core/packages/folder.ts";
export { packSkill, type SkillPackage } from "./core/packages/skill.ts";
export { createQuickJsExecutor } from "./core/sandbox/quickjs.ts";
export { runSkill } from "./core/sandbox/run.ts";
export { createSender } from "./core/sender/sender.ts";
export { readTender, type Tender } from "./core/standards/tenders/tender.ts";
export { openStore } from "./core/store/store.ts";
export { VERSION } from "./core/version.ts";
export { type Book, readBook } from "./core/world/book.ts";
export { connectWorld, type World } from "./core/world/world.ts";

// A cell: making one, running it, and calling another's.
export { bearCell } from "./features/birth/birth.ts";
export { newCell } from "./features/birth/new-cell.ts";
export { serveEntrances } from "./features/entrances.ts";
export { FEATURES } from "./features/index.ts";
export { signRequest } from "./node/access/signing.ts";
export type { Caller } from "./node/caller.ts";
export type { Answer } from "./node/catalog/answer.ts";
export { type Catalog, createCatalog } from "./node/catalog/catalog.ts";
export type { Cell } from "./node/cell.ts";
export { endpointAt } from "./node/home.ts";
export { openCell } from "./node/open.ts";
export { startNode } from "./node/run.ts";
