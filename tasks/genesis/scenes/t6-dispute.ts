import { type Hex, isAddressEqual, pad, parseEther } from "viem";
import { birthPermissions } from "../../../core/cell/scope.ts";
import { enactRefund } from "../../../core/flows/dispute.ts";
import { runFlow, together } from "../../../core/flows/flow.ts";
import { updateSkill } from "../../../core/flows/publish-skills.ts";
import { deliverCall, openCall, releaseCall } from "../../../core/flows/service-call.ts";
import { textOf } from "../../../core/packages/files.ts";
import { reviseSkill, type SkillPackage } from "../../../core/packages/skill.ts";
import { readPolicy } from "../../../core/standards/decisions/policy.ts";
import { refundClaim } from "../../../core/standards/disputes/claims.ts";
import { EnactmentStatus, Value } from "../../../core/standards/disputes/enums.ts";
import { declaredVersionQuestion, EFFECT_REFUND } from "../../../core/standards/disputes/identifiers.ts";
import { readCall, type ServiceTerms, termsDocument } from "../../../core/standards/disputes/service-calls.ts";
import { type Run, scene } from "../scene.ts";
import { council } from "./t0-council.ts";
import { servicePolicy } from "./t0-service-policy.ts";
import { births } from "./t1-births.ts";
import { skills } from "./t2-skills.ts";
import { bringCase } from "./t6-case.ts";

const DEPOSIT = parseEther("0.002");
const PRICE = parseEther("0.0005");

export const dispute = scene({
  step: "T6",
  title: "A dispute",
  story:
    "C pays A for a call to version 1 of its extraction skill, and A serves it with version 2. C files a claim, " +
    "the council upholds it, and the escrow refunds the charge. A second call, served as promised, is paid.",

  async play(run) {
    const cast = await castOf(run);
    await admitEscrow(run, cast);

    const { callId, terms, extraction } = await serveWrongVersion(run, cast);
    const claim = refundClaim(cast.disputes, { recourse: cast.recourse, callId, terms, complaint: "version" });
    const judgment = await bringCase(run, cast, claim);
    const { refunded, next } = await refundAndOrderAgain(run, cast, callId, judgment.caseId, extraction.skill);
    const released = await serveAsPromised(run, cast, next);

    run.record({ caseId: judgment.caseId, caseDocument: claim.document, disputeIssueId: judgment.issueId });
    return { escrow: cast.escrow, price: PRICE, refunded, released, extraction };
  },
});

export type Cast = Awaited<ReturnType<typeof castOf>>;

async function castOf(run: Run) {
  const { disputes, escrow, recourse } = await run.after(servicePolicy);
  const { A, B, C } = await run.after(births);
  return {
    A,
    B,
    C,
    disputes,
    escrow,
    recourse,
    councilPolicyId: (await run.after(council)).policyId,
    firstVersion: (await run.after(skills)).extraction,
    balanceOf: ({ address }: { address: Hex }) => escrow.read("balanceOf", [address]),
    termsFor: ({ manifest, packageHash }: SkillPackage): ServiceTerms => ({
      service: manifest.name,
      provider: A.address,
      client: C.address,
      price: PRICE,
      committedVersion: packageHash,
      deliverable: "The extraction report over one document.",
      clause: "The provider serves the call with exactly the committed package.",
      disputePeriod: run.terms.escrowHolding,
    }),
  };
}

/** The cells were born knowing the world's escrow. If W had to deploy another, their owners let them use it. */
async function admitEscrow({ world }: Run, { A, C, escrow }: Cast) {
  if (isAddressEqual(escrow.address, world.disputes.escrow.address)) return;

  const addresses = { "8471/ADRFServiceEscrow": escrow.address };
  for (const [cell, group] of [
    [A, "service-provider"],
    [C, "service-client"],
  ] as const) {
    const permissions = birthPermissions({ addresses }, cell.address, [group]);
    const permit = world.cell.account(cell.address).call("setPermissions", [permissions, true]);
    await cell.keys.owner.send(`T6.${cell.name}.escrow`, { permit });
  }
}

async function serveWrongVersion(run: Run, cast: Cast) {
  const { A, C, disputes, recourse, councilPolicyId, firstVersion: first, balanceOf, termsFor } = cast;
  const { world } = run;
  const interested = [run.keys.W, ...[A, C].flatMap((cell) => [cell, cell.keys.owner, cell.keys.operator])];
  await run.check({
    id: "T6-C1",
    name: "No judge is a party, a party's key, or W",
    ercs: [8436, 8471],
    async observe() {
      const judges =
        (await readPolicy(world.decisions, councilPolicyId))?.bodies.flatMap(({ members }) => members) ?? [];
      const conflicted = judges.filter((judge) => interested.some(({ address }) => isAddressEqual(address, judge)));
      return { judges: judges.length, conflicted };
    },
    expect: { judges: 3, conflicted: [] },
  });

  const terms = termsFor(first.skill);
  const before = await run.remember("T6.C.balance", () => balanceOf(C));
  const { callId } = await runFlow("T6.C.call1", openCall(C.operator, disputes, { terms, recourse, deposit: DEPOSIT }));
  run.record({ disputedCallId: callId, disputedCallTerms: termsDocument(world.chainId, terms).document });
  await run.check({
    id: "T6-C2",
    name: "C's balance in the escrow rises by its deposit",
    ercs: [8471],
    until: "T6.A.call1",
    observe: async () => (await balanceOf(C)) - before,
    expect: DEPOSIT,
  });

  const guide = `${textOf(first.skill.files, "SKILL.md")}\nCheck each quoted line before relying on a field.\n`;
  const revised = reviseSkill(first.skill, { skillVersion: "1.1.0", files: { "SKILL.md": guide } });
  const { skill: extraction } = await runFlow(
    "T6.A",
    together({
      skill: updateSkill(A.operator, world, first, revised),
      call1: deliverCall(A.operator, disputes, { callId, declaredVersion: revised.packageHash }),
    }),
  );
  await run.check({
    id: "T6-C3",
    name: "The skill token holds the new package, at version 2",
    ercs: [8338],
    async observe() {
      const { packageHash, version } = await world.skills.token.read("skillOf", [first.tokenId]);
      return { packageHash, version };
    },
    expect: { packageHash: revised.packageHash, version: 2n },
  });
  await run.check({
    id: "T6-C4",
    name: "Call 1 committed to version 1, was declared as version 2, and its price is held",
    ercs: [8471, 8338],
    until: "T6.C.call1.enact",
    async observe() {
      const call = await readCall(disputes, callId);
      return { committed: call?.committedVersion, declared: call?.declaredVersion, held: call?.held };
    },
    expect: { committed: first.skill.packageHash, declared: revised.packageHash, held: PRICE },
  });
  await run.check({
    id: "T6-C5",
    name: "C's balance is its deposit less the price",
    ercs: [8471],
    until: "T6.C.call1.enact",
    observe: () => balanceOf(C),
    expect: DEPOSIT - PRICE,
  });

  return { callId, terms, extraction };
}

async function refundAndOrderAgain(run: Run, cast: Cast, callId: bigint, caseId: Hex, skill: SkillPackage) {
  const { A, C, disputes, escrow, recourse, balanceOf, termsFor } = cast;
  const terms = termsFor(skill);
  const before = await run.remember("T6.C.balance.charged", () => balanceOf(C));
  const { call1, call2 } = await runFlow(
    "T6.C",
    together({
      call1: enactRefund(C.operator, disputes, caseId),
      call2: openCall(C.operator, disputes, { terms, recourse, deposit: 0n }),
    }),
  );
  const { refunded, landed } = call1;
  if (refunded !== null) run.paid({ from: "escrow", to: "C", wei: refunded, reason: "refund of the disputed call" });

  await run.check({
    id: "T6-C17",
    name: "C's balance rises by the charge",
    ercs: [8471],
    until: "T6.A.call2",
    observe: async () => (await balanceOf(C)) - before,
    expect: PRICE,
  });
  await run.check({
    id: "T6-C18",
    name: "The charge is refunded, nothing is held, and the registry has the escrow's report",
    ercs: [8471],
    async observe() {
      const call = await readCall(disputes, callId);
      const { status, reporter } = await disputes.registry.read("getEnactment", [caseId, EFFECT_REFUND]);
      return {
        settlement: call?.settlement?.state,
        held: call?.held,
        status: EnactmentStatus.nameOf(status),
        reporter,
      };
    },
    expect: { settlement: "Refunded", held: 0n, status: "Enacted", reporter: escrow.address },
  });
  await run.refusal({
    id: "T6-C19",
    name: "The refund cannot be had twice",
    ercs: [8471],
    attempt: () => C.operator.simulate({ enact: escrow.call("enact", [caseId, EFFECT_REFUND]) }),
    raisedBy: escrow,
    error: "Escrow_NotEnactable",
  });
  await run.check({
    id: "T6-C20",
    name: "A has earned nothing from the call",
    ercs: [8471],
    until: "T6.call2.release",
    observe: () => balanceOf(A),
    expect: 0n,
  });

  return { refunded: { callId, caseId, landed }, next: { ...call2, terms } };
}

async function serveAsPromised(
  run: Run,
  { A, C, disputes, escrow, balanceOf }: Cast,
  { callId, terms }: { callId: bigint; terms: ServiceTerms },
) {
  const delivery = { callId, declaredVersion: terms.committedVersion };
  const { chargedAt } = await runFlow("T6.A.call2", deliverCall(A.operator, disputes, delivery));
  run.record({ paidCallId: callId, paidCallTerms: termsDocument(run.world.chainId, terms).document });
  await run.check({
    id: "T6-C21",
    name: "For call 2 the verifier finds no difference of version",
    ercs: [8471],
    async observe() {
      const { proposition, inputs } = declaredVersionQuestion(escrow.address, callId);
      const [value] = await disputes.versionVerifier.read("verify", [proposition, pad(escrow.address), inputs]);
      return Value.nameOf(value);
    },
    expect: "FALSE",
  });

  await run.waitUntil("T6.wait.holding", chargedAt + terms.disputePeriod + 1n, "the escrow's holding period");
  const { moved, landed } = await runFlow("T6.call2", releaseCall(run.keys.W, disputes, callId));
  if (moved === "Released")
    run.paid({ from: "C", to: "A", wei: PRICE, reason: "the call that was served as promised" });
  await run.check({
    id: "T6-C22",
    name: "Call 2 is released, and A's balance is its price",
    ercs: [8471],
    until: "T7",
    observe: async () => ({ settlement: (await readCall(disputes, callId))?.settlement?.state, A: await balanceOf(A) }),
    expect: { settlement: "Released", A: PRICE },
  });

  const rest = await run.remember("T6.C.balance.rest", () => balanceOf(C));
  const held = await run.remember("T6.C.account", () => run.reader.balance(C.address));
  await C.operator.send("T6.C.escrow", { withdraw: escrow.call("withdrawBalance", [rest]) });
  await run.check({
    id: "T6-C23",
    name: "C has withdrawn all that it deposited, less the price of one call",
    ercs: [8471],
    observe: async () => ({ left: await balanceOf(C), withdrawn: (await run.reader.balance(C.address)) - held }),
    expect: { left: 0n, withdrawn: DEPOSIT - PRICE },
  });

  return { callId, landed };
}
