import type { Feature } from "../../node/feature.ts";
import { contentMigrations } from "./tables.ts";

export const contentFeature: Feature = { migrations: contentMigrations };
