import type { Feature } from "../../node/feature.ts";
import { cellManifest } from "./cell-manifest.ts";
import { docsPublish } from "./publish.ts";
import { docsStatus } from "./status.ts";

export const documentsFeature: Feature = { capabilities: [docsStatus, cellManifest, docsPublish] };
