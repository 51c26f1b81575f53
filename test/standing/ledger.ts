import { encodeAbiParameters, parseAbiParameters, zeroAddress, zeroHash } from "viem";
import { Contract } from "../../core/chain/contract.ts";
import { runFlow } from "../../core/flows/flow.ts";
import { attest } from "../../core/flows/standing.ts";
import { keccakText } from "../../core/formats/json.ts";
import { IdentityRegistryAbi } from "../../core/generated/abis/IdentityRegistry.ts";
import { standingContracts } from "../../core/standards/standing/contracts.ts";
import { accountSubject, agentSubject, subjectKeyOf } from "../../core/standards/standing/subjects.ts";
import Standing from "../../ignition/modules/Standing.ts";
import { rewindAfterEach, startChain } from "../support/chain.ts";

export const DAY = 86_400n;
export const UNKNOWN = keccakText("nothing has this id");

const VERDICT = parseAbiParameters("bool, bytes32, bytes32, uint8, bytes32, uint64, bytes32");

let opened;

/** One chain with the ERC-8419 module on it, for all of its suites. Each rewinds what its tests do. */
const openLedger = () => {
  opened ??= deploy();
  return opened;
};

async function deploy() {
  const chain = await startChain();
  const { reader } = chain;
  const standing = standingContracts(await chain.deployModule(Standing));
  const { schemes, bridge } = standing;
  const [controller, issuer, rival, owner, stranger] = chain.wallets;
  const identity = new Contract(reader, IdentityRegistryAbi, await bridge.read("identityRegistry"));
  const echo = await chain.deployMock("EchoVerifier");

  /** Attested, bound to identity, with the ordered levels 0 to 3, unless told otherwise. */
  const schemeInput = (changes = {}) => ({
    schemeURI: "ipfs://descriptor",
    schemeHash: keccakText("descriptor"),
    mode: 0,
    binding: 0,
    resultKind: 0,
    levelMask: 0b1111n,
    verifier: zeroAddress,
    predecessor: zeroHash,
    ...changes,
  });
  const register = async (changes = {}, by = controller) =>
    schemes.event("SchemeRegistered", await by.do(schemes.call("registerScheme", [schemeInput(changes)]))).schemeId;

  const { agentId } = identity.event("Registered", await owner.do(identity.call("register", [])));
  const subject = accountSubject(reader.chainId, owner.address);
  const ids = {
    ordered: await register(),
    owned: await register({ binding: 1 }),
    instance: await register({ binding: 2 }),
    categorical: await register({ resultKind: 1, levelMask: 0b110n }),
    echoed: await register({ mode: 1, verifier: echo.address }),
  };

  return {
    ...{ chain, standing, ...standing, identity, echo, controller, issuer, rival, owner, stranger },
    ...{ ids, subject, agentId, schemeInput, register },
    agent: agentSubject(reader.chainId, identity.address, agentId),

    attest: (changes = {}, by = issuer) =>
      runFlow(
        "test",
        attest(by.actor, standing, { subject, schemeId: ids.ordered, level: 2, expiresAt: 0n, ...changes }),
      ),

    /** A "proof" that makes the echo verifier give this verdict. */
    echoing(changes = {}) {
      const said = {
        ok: true,
        subjectKey: subjectKeyOf(subject),
        nullifier: keccakText("nullifier"),
        level: 2,
        claimDigest: keccakText("claim"),
        expiresAt: 0n,
        anchor: keccakText("anchor"),
        ...changes,
      };
      return { publicInputs: "0x1234", proof: encodeAbiParameters(VERDICT, Object.values(said)) };
    },

    sell: (from, to) => from.do(identity.call("transferFrom", [from.address, to.address, agentId])),
  };
}

/** Gives the enclosing `describe` the ledger, filled in before its first test and put back after each. */
export function useLedger() {
  const ledger = {};
  before(async () => Object.assign(ledger, await openLedger()));
  rewindAfterEach(() => ledger.chain);
  return ledger;
}
