import { once } from "node:events";
import { FogaError } from "../errors.ts";
import { proveCredential } from "./credential.ts";
import type { ProofReply, ProofRequest } from "./holder.ts";
import { keySetOf } from "./key-set.ts";
import { provePredicate } from "./predicate.ts";

// The other end of `proveApart`: it takes one request, answers it and ends.

async function prove({ keys, members, root, ...request }: ProofRequest) {
  const set = keySetOf(members);
  if (set.root !== root) throw new FogaError("The file's keySet is not the one that the scheme trusts.");
  return request.circuit === "credential"
    ? proveCredential(keys, { ...request.witness, issuers: set })
    : provePredicate(keys, { ...request.witness, sources: set });
}

const [request] = await once(process, "message");
const reply: ProofReply = await prove(request).then(
  (proof) => ({ proof }),
  (error) => (error instanceof FogaError ? { refusal: error.message, next: error.next } : Promise.reject(error)),
);
process.send?.(reply, () => process.exit(0));
