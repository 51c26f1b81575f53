import { hash } from "node:crypto";
import type { Logger } from "pino";
import type { Claim, Claims, Company } from "../../core/store/claims.ts";
import { describeFailure } from "../failures.ts";

/** Work that one process at a time does. `begin` gives the way to end it, which lets the present turn finish. */
export type Post = { name: string; begin(claim: Claim): () => Promise<unknown> };

type Tenure = { claim: Claim; end(): Promise<unknown>; ending?: Promise<void> };

const ROUND_MS = 500;

const rosters = new WeakMap<Claims, ReturnType<typeof createRoster>>();

/** All the cells of a store have one roster in a process. */
export function rosterOf(claims: Claims, log: Logger) {
  const roster = rosters.get(claims) ?? createRoster(claims, log);
  rosters.set(claims, roster);
  return roster;
}

/** Whose a post is. Each member works this out alike, and when one comes or goes no other's posts move among the rest. */
export const holderAmong = (members: readonly string[], post: string) =>
  members
    .map((member) => ({ member, rank: hash("sha1", `${member} ${post}`) }))
    .reduce((best, next) => (next.rank > best.rank ? next : best)).member;

/**
 * Shares posts out among the processes that offer to fill the same ones. A claim keeps each post to one process, and
 * the company only says who should ask for it. So a settled roster costs one query a round, whatever its size.
 */
function createRoster(claims: Claims, log: Logger) {
  const posts = new Set<Post>();
  const held = new Map<Post, Tenure>();
  let company: Company | undefined;
  let isCompanyStale = false;
  let share = { among: "", posts: new Set<Post>() };
  let round: Promise<void> | undefined;
  let timer: NodeJS.Timeout | undefined;
  let isFailing = false;

  async function ourShare(): Promise<Set<Post>> {
    if (isCompanyStale) {
      isCompanyStale = false;
      await company?.leave();
      const names = [...posts].map(({ name }) => name).sort();
      company = names.length > 0 ? claims.company(`posts ${hash("sha1", names.join())}`) : undefined;
      share.among = "";
    }
    if (company === undefined) return new Set();

    const { self, members } = await company.rollCall();
    const among = `${self} of ${members.toSorted()}`;
    if (among !== share.among) {
      share = { among, posts: new Set([...posts].filter(({ name }) => holderAmong(members, name) === self)) };
    }
    return share.posts;
  }

  async function take(post: Post): Promise<void> {
    const claim = await claims.take(post.name);
    if (claim === undefined) return;
    if (!posts.has(post) || claim.lost.aborted) return claim.release(false);

    held.set(post, { claim, end: post.begin(claim) });
  }

  function giveUp(post: Post): Promise<void> | undefined {
    const tenure = held.get(post);
    if (tenure === undefined) return undefined;
    tenure.ending ??= tenure.end().then(() => {
      held.delete(post);
      return tenure.claim.release(false);
    });
    return tenure.ending;
  }

  async function rearrange(): Promise<void> {
    for (const [post, { claim }] of held) if (claim.lost.aborted) void giveUp(post);
    try {
      const ours = await ourShare();
      for (const post of held.keys()) if (!ours.has(post)) void giveUp(post);
      await Promise.all([...ours].filter((post) => posts.has(post) && !held.has(post)).map(take));
      isFailing = false;
    } catch (error) {
      if (!isFailing) log.warn(describeFailure(error), "The store cannot say whose turn it is to watch");
      isFailing = true;
    }
  }

  /** One round at a time. Those who wait for the same one share the next. */
  async function nextRound(): Promise<void> {
    await round;
    clearTimeout(timer);
    round ??= rearrange().finally(() => {
      round = undefined;
      if (posts.size > 0) timer = setTimeout(nextRound, ROUND_MS).unref();
    });
    return round;
  }

  return {
    /** Resolves when it has been asked for once. */
    offer(post: Post): Promise<void> {
      posts.add(post);
      isCompanyStale = true;
      return nextRound();
    },

    async withdraw(post: Post): Promise<void> {
      posts.delete(post);
      isCompanyStale = true;
      await Promise.all([giveUp(post), nextRound()]);
    },
  };
}
