import { SECTIONS } from "./sections.js";

const isAddress = (value) => /^0x[0-9a-f]{40}$/i.test(value);
const isCount = (value) => /^\d{1,15}$/.test(value);

function checkInput({ subject, block, lookback, kya }) {
  if (!isAddress(subject)) throw new Error("`subject` must be an address");
  if (!isCount(block)) throw new Error("`block` must be a block number");
  if (lookback !== undefined && !isCount(lookback)) throw new Error("`lookback` must be a number of blocks");
  if (kya === undefined) return;
  if (!/^0x[0-9a-f]{64}$/i.test(kya?.schemeId)) throw new Error("`kya.schemeId` must be 32 bytes in hexadecimal");
  if (!Array.isArray(kya.issuers) || kya.issuers.length === 0 || !kya.issuers.every(isAddress)) {
    throw new Error("`kya.issuers` must list at least one address");
  }
}

/** The chain reverted, or has no code where a section looked. */
class NoAnswer extends Error {}

function required(answer) {
  if (answer === null || answer === undefined) throw new NoAnswer();
  return answer;
}

export default async function probe(input, host) {
  checkInput(input ?? {});
  const { contracts, ...world } = await host.world();
  const subject = input.subject.toLowerCase();
  const subjectRef = `eip155:${world.chainId}:${subject}`;
  const fromBlock = input.lookback === undefined ? 0 : Math.max(0, world.block - input.lookback);

  const contractAt = (address) => ({
    read: async (signature, ...args) => required(await host.read(address, signature, args)),
    tryRead: (signature, ...args) => host.read(address, signature, args),
    logs: async (signature, where) => required(await host.logs(address, signature, { where, fromBlock })),
  });
  const contract = (id) => contractAt(required(contracts[id]));
  const scope = { host, chainId: world.chainId, subject, subjectRef, kya: input.kya, contract, contractAt };

  const checks = await Promise.all(
    Object.entries(SECTIONS).map(async ([name, section]) => {
      try {
        return [name, await section(scope)];
      } catch (error) {
        if (error instanceof NoAnswer) return [name, null];
        throw error;
      }
    }),
  );
  return { schema: "foga.probe/1", skill: host.skill, world, subject: subjectRef, checks: Object.fromEntries(checks) };
}
