// Proofs of standing, and the keys that they are made with.

export { predicateClaimOf } from "../core/standards/standing/layouts.ts";
export { buildKeys } from "../core/zk/build-keys.ts";
export { issueCredential, proveCredential } from "../core/zk/credential.ts";
export { developmentKeys } from "../core/zk/development-keys.ts";
export { releaseProver } from "../core/zk/engine.ts";
export { commitmentOf, keySetOf, publicKeyOf } from "../core/zk/key-set.ts";
export { provePredicate, signBatch } from "../core/zk/predicate.ts";
export { verificationKeyOf } from "../core/zk/verification-key.ts";
