// ERC-8004: an agent's registration, its wallet and its feedback.
export { agentWalletTypedData } from "../core/standards/identity/agent.ts";
export { rate } from "../core/standards/identity/feedback.ts";
export { readRegistration } from "../core/standards/identity/read-registration.ts";
export { registrationFile } from "../core/standards/identity/registration.ts";
