import type { Feature } from "../../node/feature.ts";
import { groupClose, groupList, groupOpen } from "./switches.ts";

export const groupsFeature: Feature = { capabilities: [groupList, groupOpen, groupClose] };
