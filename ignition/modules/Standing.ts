import { buildModule } from "@nomicfoundation/ignition-core";
import { developmentVerificationKey } from "../../core/zk/verification-key.ts";
import { contract } from "./bundled.ts";
import Identity from "./Identity.ts";

/** The standard's demonstration issuers. Their keys are public, so what this adapter admits is no evidence. */
const DEMO_ISSUER_SET = "0x1de029c3b70d5efa4af25f0d1ffb02831eb7c0d9f5a02f3c781d216e2c54b5e8";
const THIRTY_DAYS = 30 * 24 * 60 * 60;

export default buildModule("Standing", (m) => {
  const validation = m.useModule(Identity)["8419/ValidationRegistry8004"];

  const schemes = contract(m, "KYASchemeRegistry");
  const registry = contract(m, "KYARegistry", [schemes]);
  const policies = contract(m, "KYAPolicyRegistry", [registry]);
  const bridge = contract(m, "KYABridge8004", [registry, validation, m.getParameter("bridgeOwner", m.getAccount(0))]);

  // The default key is forgeable. Any chain but a development one needs a key from a setup of its own.
  const verificationKey = m.getParameter("verificationKey", developmentVerificationKey("credential"));
  const groth16 = contract(m, "Groth16Verifier", [verificationKey]);
  const adapter = contract(m, "Groth16KYAVerifierAdapter", [
    groth16,
    m.getParameter("issuerSetRoot", DEMO_ISSUER_SET),
    m.getParameter("epochLength", THIRTY_DAYS),
    m.getParameter("epochGrace", 1),
  ]);

  return {
    "8419/KYASchemeRegistry": schemes,
    "8419/KYARegistry": registry,
    "8419/KYAPolicyRegistry": policies,
    "8419/KYABridge8004": bridge,
    "8419/Groth16Verifier": groth16,
    "8419/Groth16KYAVerifierAdapter": adapter,
  };
});
