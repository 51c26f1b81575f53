import { fork } from "node:child_process";
import { once } from "node:events";
import { FogaError } from "../errors.ts";
import { modulePath } from "../places.ts";
import type { Proof } from "../standards/standing/layouts.ts";
import { takingTurns } from "../turns.ts";
import type { ProvingKeys } from "./circuits.ts";
import type { CredentialWitness } from "./credential.ts";
import type { PublicKey } from "./key-set.ts";
import type { PredicateWitness } from "./predicate.ts";

/** A witness, with the members of its key set: to hash a large set is as slow as to prove. */
export type ProofRequest = { keys: ProvingKeys; members: readonly PublicKey[]; root: string } & (
  | { circuit: "credential"; witness: Omit<CredentialWitness, "issuers"> }
  | { circuit: "predicate"; witness: Omit<PredicateWitness, "sources"> }
);

export type ProofReply = { proof: Proof } | { refusal: string; next?: string };

const PATIENCE_MS = 300_000;

const inTurn = takingTurns(1);

/**
 * Proves in a process of its own, one proof at a time. The caller's process goes on serving and never loads the prover.
 * That process gets no environment, and nothing that it prints is kept, since a circuit's complaint can quote a signal.
 */
export const proveApart = (request: ProofRequest): Promise<Proof> =>
  inTurn(async () => {
    const options = { env: {}, serialization: "advanced", timeout: PATIENCE_MS } as const;
    const child = fork(modulePath("core/zk/holder-process"), {
      ...options,
      execArgv: [],
      stdio: ["ignore", "ignore", "ignore", "ipc"],
    });
    let reply: ProofReply = { refusal: "The prover ended without a proof." };
    child.once("message", (message: ProofReply) => {
      reply = message;
    });
    child.send(request, () => {});
    await once(child, "close");
    return proofIn(reply);
  });

function proofIn(reply: ProofReply): Proof {
  if ("proof" in reply) return reply.proof;
  throw new FogaError(reply.refusal, { next: reply.next });
}
