import type { Locate } from "../../chain/contract.ts";
import { enumeration } from "../../formats/enumeration.ts";
import { HashlockVerifierAbi } from "../../generated/abis/HashlockVerifier.ts";
import { TaskTokenAbi } from "../../generated/abis/TaskToken.ts";

export const tendersContracts = (locate: Locate) => ({
  token: locate("8414/TaskToken", TaskTokenAbi),
  hashlock: locate("8414/HashlockVerifier", HashlockVerifierAbi),
});

export type TendersContracts = ReturnType<typeof tendersContracts>;

export const SubmissionStatus = enumeration("Pending", "Accepted", "Rejected");
