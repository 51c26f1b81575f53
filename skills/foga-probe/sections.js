// One function for each standard. The host gives integers as decimal strings and addresses in lower case.

const NOBODY = `0x${"0".repeat(40)}`;
const ANCHOR_STATES = ["DORMANT", "ACTIVE", "STALE", "RETIRED"];

const BINDING_OF = "bindingOf(address) returns (address registry, uint256 agentId, uint64 boundAt)";
const OWNER_OF = "ownerOf(uint256) returns (address)";
const BALANCE_OF = "balanceOf(address) returns (uint256)";

const count = (list) => String(list.length);

/** The different values of one member among these events, in ascending order. */
const distinct = (events, member) =>
  [...new Set(events.flat().map((event) => event[member]))].sort((a, b) => (BigInt(a) < BigInt(b) ? -1 : 1));

async function keep(items, test) {
  const passed = await Promise.all(items.map(test));
  return items.filter((_, index) => passed[index]);
}

async function erc8004({ contract, contractAt, subject }) {
  const { registry, agentId } = await contract("8434/AIDRegistry").read(BINDING_OF, subject);
  if (registry === NOBODY) return { bound: false };

  const [owner, agentURI] = await Promise.all([
    contractAt(registry).read(OWNER_OF, agentId),
    contractAt(registry).read("tokenURI(uint256) returns (string)", agentId),
  ]);
  return { bound: true, registry, agentId, owner, agentURI };
}

async function erc8434({ contract, subject }) {
  const anchors = contract("8434/AIDRegistry");
  const [state, binding, lastSeen, document] = await Promise.all([
    anchors.read("state(address) returns (uint8)", subject),
    anchors.read(BINDING_OF, subject),
    anchors.read("lastSeen(address) returns (uint64)", subject),
    anchors.read("documentURI(address) returns (string uri, bytes32 digest)", subject),
  ]);
  return { state: ANCHOR_STATES[state], ...binding, lastSeen, documentDigest: document.digest };
}

async function erc8419({ host, contract, chainId, subject, kya }) {
  if (kya === undefined) {
    const note = "No scheme was named, so standing was not looked up.";
    return { schemeId: null, issuers: [], level: null, expiresAt: null, assertionId: null, note };
  }

  const schemeId = kya.schemeId.toLowerCase();
  const issuers = kya.issuers.map((issuer) => issuer.toLowerCase());
  const account = await Promise.all([
    host.keccak256({ text: "account" }),
    host.encode("uint256, address", [chainId, subject]),
  ]);
  const standing = await contract("8419/KYARegistry").read(
    "resolve((bytes32, bytes), bytes32, address[]) returns (uint8 level, uint64 expiresAt, bytes32 assertionId)",
    account,
    schemeId,
    issuers,
  );
  return { schemeId, issuers, ...standing };
}

async function erc8468({ host, contract, contractAt, subject, subjectRef }) {
  const subjectKey = await host.keccak256({ text: subjectRef });
  const [bindings, status] = await Promise.all([
    contract("8468/ASFBindingRegistry").logs(
      "BindingCreated(bytes32 indexed bindingId, address indexed adopter, bytes32 indexed subjectKey, " +
        "bytes32 scopeKey, address specRegistry, bytes32 specId, uint32 version, bytes32 contentHash, bytes32 parent)",
      { subjectKey },
    ),
    contractAt(subject).tryRead("safetyStatus() returns (uint8 verdict, uint8[] reasons, uint8[] restrictions)"),
  ]);
  return { bindingsAsSubject: count(bindings), status };
}

async function erc8444({ host, contract, subject }) {
  const records = contract("8444/ARDOnchainRegistry");
  const recordId = await records.read("recordIdOf(address, uint256) returns (bytes32)", subject, 0);
  const record = await records.tryRead(
    "recordOf(bytes32) returns ((bytes32 kind, address target, uint256 id, bytes32 descriptorHash, " +
      "string descriptorURI, string urn, uint8 status, address attestor, uint64 updatedAt))",
    recordId,
  );
  const kind = await host.keccak256({ text: "ard-onchain.kind.agent" });
  if (record?.kind !== kind) return { agentRecord: null };

  const { status, descriptorHash, urn } = record;
  const backed = await records.read("backed(bytes32) returns (bool)", recordId);
  return { agentRecord: { recordId, status, descriptorHash, urn, backed } };
}

async function erc8454({ contract, subject }) {
  const units = contract("8454/AUFUnitRegistry");
  const gained = await Promise.all([
    units.logs("UnitRegistered(uint256 indexed unitId, address indexed to, bytes32 hash, string uri)", { to: subject }),
    units.logs("ControllerChanged(uint256 indexed unitId, address indexed from, address indexed to)", { to: subject }),
  ]);
  const isControlled = async (id) => (await units.read("controllerOf(uint256) returns (address)", id)) === subject;
  return { unitsControlled: await keep(distinct(gained, "unitId"), isControlled) };
}

async function erc8338({ contract, subject }) {
  const skills = contract("8338/SkillToken");
  const [held, received] = await Promise.all([
    skills.read(BALANCE_OF, subject),
    skills.logs("Transfer(address indexed from, address indexed to, uint256 indexed tokenId)", { to: subject }),
  ]);
  const ids = await keep(distinct(received, "tokenId"), async (id) => (await skills.tryRead(OWNER_OF, id)) === subject);

  const describe = async (tokenId) => {
    const signature = "skillOf(uint256) returns (bytes32 mdHash, bytes32 packageHash, uint64 version)";
    const { packageHash, version } = await skills.read(signature, tokenId);
    return { tokenId, packageHash, version };
  };
  return { held, tokens: await Promise.all(ids.map(describe)) };
}

async function erc8414({ contract, subject }) {
  const tenders = contract("8414/TaskToken");
  const indexed = "uint256 indexed tokenId, uint256 indexed submissionId, address indexed fulfiller";
  const where = { fulfiller: subject };
  const [held, submitted, accepted] = await Promise.all([
    tenders.read(BALANCE_OF, subject),
    tenders.logs(`FulfillmentSubmitted(${indexed}, bytes32 resultHash, string resultURI, uint64 taskVersion)`, where),
    tenders.logs(`FulfillmentAccepted(${indexed}, uint256 reward)`, where),
  ]);
  return { held, submissions: count(submitted), accepted: count(accepted) };
}

async function erc8447({ contract, subject }) {
  const swarms = contract("8447/SwarmRegistry");
  const indexed = "bytes32 indexed swarmId, address indexed account, bytes32 indexed roleId";
  const where = { account: subject };
  const seats = await Promise.all([
    swarms.logs(`MemberApplied(${indexed}, bytes32 charterHash)`, where),
    swarms.logs(`MemberAdmitted(${indexed}, address by)`, where),
    swarms.logs(`MemberActivated(${indexed}, uint32 phase)`, where),
  ]);

  const describe = async (swarmId) => {
    const signature = "memberStatus(bytes32, address) returns (uint8 status, uint8 exitReason)";
    return { swarmId, status: (await swarms.read(signature, swarmId, subject)).status };
  };
  return { memberships: await Promise.all(distinct(seats, "swarmId").map(describe)) };
}

async function erc8436({ contract, subject }) {
  const filed = await contract("8436/ACDFRegistry").logs(
    "IssueFiled(bytes32 indexed issueId, bytes32 indexed policyId, uint8 mode, address indexed filer, address consumer)",
    { filer: subject },
  );
  return { issuesFiled: count(filed) };
}

async function erc8471({ contract, subject }) {
  const cases = await contract("8471/ADRFDisputeRegistry").logs(
    "CaseFiled(bytes32 indexed caseId, bytes32 indexed policyId, bytes32 indexed bindingId, " +
      "address claimant, address respondent, bytes32 proposition)",
  );
  return { casesAsParty: count(cases.filter(({ claimant, respondent }) => [claimant, respondent].includes(subject))) };
}

export const SECTIONS = {
  erc8004,
  erc8434,
  erc8419,
  erc8468,
  erc8444,
  erc8454,
  erc8338,
  erc8414,
  erc8447,
  erc8436,
  erc8471,
};
