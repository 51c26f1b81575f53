import assert from "node:assert/strict";
import * as fc from "fast-check";
import { Revert } from "../../core/chain/revert.ts";

/** `FOGA_INVARIANTS=20` plays twenty times as many sequences, and `FOGA_SEED` plays other ones. */
const DEPTH = Number(process.env.FOGA_INVARIANTS ?? 1);
const SEED = process.env.FOGA_SEED;

/** One thing that can happen: `play(model, ...args)` with drawn arguments, `weight` times as often as the rarest. */
export const move = (weight, args, play) => ({ weight, args, play });

/** Skips a move until the model is ready for it, so that sequences reach deep states instead of ending early. */
export const when = (isDue, move) => ({ ...move, isDue });

/**
 * Plays random sequences of moves on a chain, which is put back after each sequence. A failing one is shrunk.
 *
 * A move sends its calls and then brings the model up to date, so a refusal by the chain skips the update and ends the
 * move. A panic is no refusal. Each move must succeed at some time, or the test would prove nothing about it.
 *
 * @param setting Drawn once for each sequence, and given to `start`, which returns the model.
 * @param check Asserts the invariants, after every move that succeeds.
 * @param finish Ends a sequence with what must always be possible. Here a refusal fails the test.
 */
export async function playSequences(
  chain,
  { seed, runs, steps, setting = fc.constant(), start, moves, check, finish },
) {
  const neverLanded = new Set(Object.keys(moves));

  const holds = fc.asyncProperty(setting, sequencesOf(moves, steps), async (drawn, sequence) => {
    const snapshot = await chain.rpc("evm_snapshot");
    try {
      const model = await start(drawn);
      for (const [name, ...args] of sequence) {
        const { isDue, play } = moves[name];
        if (isDue?.(model) === false || !(await lands(play(model, ...args)))) continue;
        neverLanded.delete(name);
        await check(model);
      }
      await finish?.(model);
    } finally {
      await chain.rpc("evm_revert", snapshot);
    }
  });
  await fc.assert(holds, { seed: Number(SEED ?? seed), numRuns: runs * DEPTH, unbiased: true });
  assert.deepEqual([...neverLanded], [], "These moves never succeeded.");
}

/** Every sequence is drawn at full length, since the faults lie deep. A step is dropped when its number shrinks to zero. */
function sequencesOf(moves, steps) {
  const step = fc.oneof(
    ...Object.entries(moves).map(([name, { weight, args }]) => ({
      weight,
      arbitrary: fc.tuple(fc.constant(name), ...args),
    })),
  );
  return fc
    .array(fc.tuple(fc.nat(99), step), { minLength: steps, maxLength: steps })
    .map((drawn) => drawn.flatMap(([keep, step]) => (keep === 0 ? [] : [step])));
}

/** Whether the chain took an attempt. */
export async function lands(attempt) {
  try {
    await attempt;
    return true;
  } catch (error) {
    if (error instanceof Revert && error.reason.error !== "Panic") return false;
    throw error;
  }
}

/** For a move that picks among things that exist only at run time. The latest are the likeliest to be of interest. */
export const recent = fc.nat(2);
export const pick = (items, back) => items.at(-1 - (back % items.length));
