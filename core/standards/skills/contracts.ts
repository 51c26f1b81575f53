import type { Locate } from "../../chain/contract.ts";
import { SkillTokenAbi } from "../../generated/abis/SkillToken.ts";

export const skillsContracts = (locate: Locate) => ({ token: locate("8338/SkillToken", SkillTokenAbi) });

export type SkillsContracts = ReturnType<typeof skillsContracts>;
