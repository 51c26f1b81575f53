import { parseEventLogs } from "viem";
import { jcs } from "../../../core/formats/json.ts";
import { recordIdOf } from "../../../core/standards/discovery/anchors.ts";
import { taskIn } from "../../../core/standards/tenders/task-document.ts";
import type { Change, Projection } from "../../../node/follower/projection.ts";
import { findTender, uriOf } from "../../market/queries.ts";
import { summaryOf } from "../../market/view.ts";
import { skillWithRecord } from "../../skills/tokens.ts";
import { dropTerms, setTerms } from "../terms.ts";

// Tenders and skills have indexes of their own. A change here says only whose words to take from there again.

const MAX_INPUT_TEXT = 4096;
const ESCAPE = /\\(u.{4}|.)/g;

const subjectsIn = (changes: Change[]) => new Set(changes.map(({ subject }) => subject));

export const tenderListings: Projection<null> = {
  name: "tender",
  contracts: ({ tenders }) => [tenders.token.address],

  changesOf: async (logs, { tenders }) =>
    parseEventLogs({ abi: tenders.token.abi, eventName: ["Transfer", "TaskUpdated", "TaskURIUpdated"], logs }).map(
      ({ args, blockNumber }) => ({ subject: String(args.tokenId), block: blockNumber, detail: null }),
    ),

  async apply(db, changes, timestamp) {
    for (const subject of subjectsIn(changes)) {
      const tender = await findTender({ db }, BigInt(subject));
      if (tender === undefined) continue;
      const { skill } = summaryOf(tender, timestamp);
      const input = skill ? (await taskIn(await uriOf({ db }, tender.tokenId)))?.task.input : undefined;
      const text = input === undefined ? "" : jcs(input).slice(0, MAX_INPUT_TEXT).replace(ESCAPE, " ");
      const key = { kind: "tender", id: Number(subject), subject } as const;
      await setTerms(db, key, { text, skills: skill ? [skill] : [], holder: tender.owner });
    }
  },

  forget: (db, subject) => dropTerms(db, "tender", subject),
};

export const skillListings: Projection<null> = {
  name: "skill",
  contracts: ({ skills, discovery }) => [skills.token.address, discovery.registry.address],

  async changesOf(logs, { chainId, skills: { token }, discovery: { registry } }) {
    const moved = parseEventLogs({ abi: token.abi, eventName: "Transfer", logs });
    const described = parseEventLogs({ abi: registry.abi, eventName: ["Registered", "DescriptorUpdated"], logs });
    return [...moved, ...described].map(({ args, blockNumber }) => ({
      subject: "recordId" in args ? args.recordId : recordIdOf(chainId, { target: token.address, id: args.tokenId }),
      block: blockNumber,
      detail: null,
    }));
  },

  async apply(db, changes) {
    for (const subject of subjectsIn(changes)) {
      const skill = await skillWithRecord(db, subject);
      if (skill === undefined) continue;
      const { name, summary } = skill.record ?? {};
      const key = { kind: "skill", id: Number(skill.tokenId), subject } as const;
      await setTerms(db, key, { text: summary ?? "", skills: name ? [name] : [], holder: skill.owner });
    }
  },

  forget: (db, subject) => dropTerms(db, "skill", subject),
};
