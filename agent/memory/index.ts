// `foga/memory`: the engine alone. It loads no chain, model or server.

export type { Context, Focus } from "./context.ts";
export { StaleVersion } from "./errors.ts";
export type { Event, Proposal, Receipt, Write } from "./events.ts";
export type { Lineage } from "./lineage.ts";
export { CELL_ONTOLOGY, type Ontology, ontologySchema } from "./ontology.ts";
export type { Claim, Held } from "./records.ts";
export { GONE, inMemory, type Range, type Row, type Shelf, type Storage } from "./shelf.ts";
export { createSpace, type Space } from "./space.ts";
