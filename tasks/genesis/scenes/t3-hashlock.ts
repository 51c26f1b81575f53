import { type Address, type Hex, isAddressEqual, parseEther, stringToHex } from "viem";
import { isFault } from "../../../core/chain/endpoints.ts";
import { FogaError } from "../../../core/errors.ts";
import { runFlow } from "../../../core/flows/flow.ts";
import { fulfilTender, hashlockCalls, type Work } from "../../../core/flows/fulfil-tender.ts";
import { postTender } from "../../../core/flows/post-tender.ts";
import { sha256Text } from "../../../core/formats/json.ts";
import { findTasks } from "../../../core/standards/discovery/records.ts";
import { precheck } from "../../../core/standards/tenders/precheck.ts";
import { readSubmission, readTender } from "../../../core/standards/tenders/tender.ts";
import { WEEK } from "../../../core/time.ts";
import type { CheckHeading } from "../checks.ts";
import { type Run, scene } from "../scene.ts";
import { standingSchemes } from "./t0-standing.ts";
import { births, type Cell } from "./t1-births.ts";
import { skills, taskFor } from "./t2-skills.ts";

const REWARD = parseEther("0.001");
/** As far back as public endpoints scan logs in good time. */
const LOOKBACK_BLOCKS = 9000;
const TIME_NEEDED = 600n;
const SUBMISSION = "T3.A.submit";

export const hashlockWork = scene({
  step: "T3",
  title: "A earns B's reward, and a contract is the judge",
  story:
    "B probes C at one block and posts a tender for that very report, showing only its hash. A finds the tender by " +
    "its discovery record, runs the probe in the sandbox, and in one transaction submits, reveals the report and is paid.",

  async play(run) {
    const { world } = run;
    const { A, B, C } = await run.after(births);
    const { probe, runSkill } = await run.after(skills);
    const { schemeId } = (await run.after(standingSchemes)).attested;

    const block = await run.remember("T3.block", () => run.reader.block());
    const kya = { schemeId, issuers: [run.keys.W.address] };
    const asked = taskFor(probe, { subject: C.address, block: Number(block.number), lookback: LOOKBACK_BLOCKS, kya });
    const answerHash = await run.remember("T3.B.answerHash", async () =>
      sha256Text(await runSkill(probe, asked.input)),
    );
    const posted = await runFlow(
      "T3.B",
      postTender(B.operator, world, {
        task: asked,
        acceptance: { answerHash },
        reward: REWARD,
        submitBy: block.timestamp + WEEK,
        settleBy: block.timestamp + 2n * WEEK,
        record: { name: "Probe C" },
      }),
    );

    const { tokenId, recordId, task } = await discover(run, B.address, block.number);
    await run.check({
      id: "T3-C3",
      name: "The record alone leads A to the token, the skill, the subject and the block",
      ercs: [8444, 8414],
      observe: () => ({ tokenId, skill: task.skill, input: task.input }),
      expect: { tokenId: posted.tokenId, skill: asked.skill, input: asked.input },
    });
    await checkOffer(run, A, tokenId, recordId);
    await run.check({
      id: "T3-C5",
      name: "A's package is the one that its token and the task both name",
      ercs: [8338, 8414],
      observe: async () => ({
        token: (await world.skills.token.read("skillOf", [probe.tokenId])).packageHash,
        task: task.packageHash,
      }),
      expect: { token: probe.skill.packageHash, task: probe.skill.packageHash },
    });

    let ownRun: Promise<string> | undefined;
    const runProbe = () => (ownRun ??= runSkill(probe, task.input));
    const answer = await run.remember("T3.A.answer", runProbe);
    const work = { tokenId, task, answer, worker: probe.skill.entry.profile };
    await run.refusal({
      id: "T3-C7",
      name: "A wrong answer settles nothing",
      ercs: [8414],
      until: SUBMISSION,
      attempt: () => A.operator.simulate(hashlockCalls(A.address, world, { ...work, answer: `${answer} ` })),
      raisedBy: world.tenders.token,
      error: "TaskVerificationFailed",
    });

    const balanceBefore = await run.remember("T3.A.balance", () => run.reader.balance(A.address));
    const { submissionId, blockNumber } = await runFlow("T3.A", fulfilTender(A.operator, world, work));
    run.paid({ from: "B", to: "A", wei: REWARD, reason: "the probe's report on C" });
    run.record({ tokenId, submissionId, recordId, taskHash: posted.taskHash, answerHash, report: answer });

    // A replay runs the probe afresh, for as long as the endpoint serves the block.
    const fresh = await runProbe().catch((error) => (isFault(error, "missingState") ? null : Promise.reject(error)));
    await checkAnswer(run, A, { tokenId, submissionId, answer: fresh });
    await checkSettlement(run, A, work, { submissionId, balanceBefore });
    return { tokenId, submissionId, settledBlock: blockNumber };
  },
});

/** A knows only who posted, and since when. The records on offer give it the rest. */
async function discover({ world, remember }: Run, demander: Address, fromBlock: bigint) {
  const { tokenId, recordId } = await remember("T3.A.found", async () => {
    const offers = await findTasks(world.discovery, { token: world.tenders.token.address, fromBlock });
    const offer = offers.findLast(({ controller }) => isAddressEqual(controller, demander));
    if (offer === undefined) throw new FogaError("A found no tender of B's among the discovery records.");
    return { tokenId: offer.id, recordId: offer.recordId };
  });
  const { task } = await readTender(world.tenders, tokenId);
  if (task === null) throw new FogaError(`Tender ${tokenId} holds no task that A can read.`);
  return { tokenId, recordId, task };
}

async function checkOffer(run: Run, A: Cell, tokenId: bigint, recordId: Hex) {
  const { world } = run;

  await run.check({
    id: "T3-C1",
    name: "The escrow equals the reward",
    ercs: [8414],
    until: SUBMISSION,
    observe: () => world.tenders.token.read("escrowBalanceOf", [tokenId]),
    expect: REWARD,
  });
  await run.check({
    id: "T3-C2",
    name: "The task's record is backed",
    ercs: [8444, 8414],
    until: SUBMISSION,
    observe: () => world.discovery.registry.read("backed", [recordId]),
    expect: true,
  });
  await run.check({
    id: "T3-C4",
    name: "A is fit to work, and the tender is open, funded and committed to its answer",
    ercs: [8414, 8434, 8468],
    until: SUBMISSION,
    async observe() {
      const worker = {
        account: A.address,
        operator: A.keys.operator.address,
        gasFloor: (await run.floorOf("operator.A", "T3")) / 4n,
        timeNeeded: TIME_NEEDED,
      };
      const { findings } = await precheck(world, tokenId, worker);
      return findings.map(({ gate, ok, reason }) => (ok ? gate : reason));
    },
    expect: ["anchor", "safety", "gas", "cancelled", "deadline", "completions", "escrow", "task", "acceptance"],
  });
}

type Answered = { tokenId: bigint; submissionId: bigint; answer: string | null };

async function checkAnswer(run: Run, A: Cell, { tokenId, submissionId, answer }: Answered) {
  const { tenders } = run.world;
  const hashes: CheckHeading = { id: "T3-C6", name: "A's own run hashes to B's commitment", ercs: [8338, 8414] };
  const binds: CheckHeading = { id: "T3-C8", name: "A's result hash verifies for A and for no other", ercs: [8414] };
  if (answer === null) {
    for (const heading of [hashes, binds]) run.skip(heading, "the endpoint no longer serves the probed block");
    return;
  }

  await run.check({
    ...hashes,
    observe: async () => (await readTender(tenders, tokenId)).hashlock?.answerHash,
    expect: sha256Text(answer),
  });
  await run.check({
    ...binds,
    async observe() {
      const { resultHash } = await readSubmission(tenders, tokenId, submissionId);
      const verifiesFor = (fulfiller: Address) =>
        tenders.hashlock.read("verifyFulfillment", [
          tenders.token.address,
          tokenId,
          submissionId,
          fulfiller,
          resultHash,
          stringToHex(answer),
        ]);
      return { A: await verifiesFor(A.address), itsOperator: await verifiesFor(A.keys.operator.address) };
    },
    expect: { A: true, itsOperator: false },
  });
}

async function checkSettlement(run: Run, A: Cell, work: Work, paid: { submissionId: bigint; balanceBefore: bigint }) {
  const { world } = run;
  const { token } = world.tenders;
  const { tokenId } = work;

  await run.check({
    id: "T3-C9",
    name: "The submission is Accepted by machine, with A's account as its fulfiller",
    ercs: [8414],
    async observe() {
      const { status, machineSettled, fulfiller } = await readSubmission(world.tenders, tokenId, paid.submissionId);
      return { status, machineSettled, fulfiller };
    },
    expect: { status: "Accepted", machineSettled: true, fulfiller: A.address },
  });
  await run.check({
    id: "T3-C10",
    name: "A's account gains exactly the reward",
    ercs: [8414],
    until: "T7",
    observe: async () => (await run.reader.balance(A.address)) - paid.balanceBefore,
    expect: REWARD,
  });
  await run.check({
    id: "T3-C11",
    name: "The tender has one submission",
    ercs: [8414],
    observe: () => token.read("submissionCountOf", [tokenId]),
    expect: 1n,
  });
  await run.check({
    id: "T3-C12",
    name: "The escrow is empty",
    ercs: [8414],
    observe: () => token.read("escrowBalanceOf", [tokenId]),
    expect: 0n,
  });

  // From T5 on the clock is moved, and the tender's deadlines would refuse these calls first.
  const exhausted = { ercs: [8414], until: "T5", raisedBy: token, error: "TaskCompletionsExhausted" } as const;
  const settle = token.call("settleFulfillment", [tokenId, paid.submissionId, stringToHex(work.answer)]);
  const { submit } = hashlockCalls(A.address, world, work);
  await run.refusal({
    ...exhausted,
    id: "T3-C13",
    name: "A second settlement fails",
    attempt: () => A.operator.simulate({ settle }),
  });
  await run.refusal({
    ...exhausted,
    id: "T3-C14",
    name: "A further submission fails",
    attempt: () => A.operator.simulate({ submit }),
  });
}
