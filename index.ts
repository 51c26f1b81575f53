// The library's root. Each standard has an entry of its own, under library/. The Hardhat plugin is `foga/plugin`.

// A world, and acting in it.
export { verifyChain } from "./core/audit/chain.ts";
export { cellActor } from "./core/cell/actor.ts";
export { type Actor, bareActor } from "./core/chain/actor.ts";
export { type Call, resultOf, seam, transfer } from "./core/chain/call.ts";
export { type Chain, openChain } from "./core/chain/chain.ts";
export { type Endpoint, EndpointError } from "./core/chain/endpoints.ts";
export { Revert } from "./core/chain/revert.ts";
export { FogaError } from "./core/errors.ts";
export { type Flow, runFlow } from "./core/flows/flow.ts";
export { fulfilTender, type Work } from "./core/flows/fulfil-tender.ts";
export { postTender, type TenderOffer } from "./core/flows/post-tender.ts";
export { inlineUri } from "./core/formats/data-uri.ts";
export { sha256Text } from "./core/formats/json.ts";
export { readFolder } from "./core/packages/folder.ts";
export { packSkill, type SkillPackage } from "./core/packages/skill.ts";
export { createQuickJsExecutor } from "./core/sandbox/quickjs.ts";
export { runSkill } from "./core/sandbox/run.ts";
export { OperationFailed, OperationPending } from "./core/sender/errors.ts";
export { createSender } from "./core/sender/sender.ts";
export { readTender, type Tender } from "./core/standards/tenders/tender.ts";
export { Conflict } from "./core/store/operations.ts";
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
export { endpointAt } from "./node/endpoints.ts";
export { openCell } from "./node/open.ts";
export { startNode } from "./node/run.ts";
export { startHost } from "./tasks/node/cells.ts";
