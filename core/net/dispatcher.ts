import { lookup } from "node:dns/promises";
import { isIP, type LookupFunction } from "node:net";
import { Agent, buildConnector } from "undici";
import { mayReach } from "./addresses.ts";
import { FetchFailed } from "./errors.ts";

export type Reach = {
  /** The private and local places that may be reached all the same. See `mayReach`. */
  allow?: readonly string[];
  /** A name's addresses. By default, the system is asked. */
  resolve?(host: string): Promise<string[]>;
};

const askSystem = async (host: string) => (await lookup(host, { all: true })).map(({ address }) => address);

const outOfReach = (host: string) =>
  new FetchFailed(`${host} is a private or local address.`, {
    isPassing: false,
    next: "If it is yours, add it to runtime.fetch.allow in the cell's file.",
  });

/** Judges the very address that each socket is about to dial, so neither a redirect nor a second DNS answer gets by. */
export function guardedDispatcher({ allow = [], resolve = askSystem }: Reach): Agent {
  const lookUpAllowed: LookupFunction = (host, _options, done) => {
    resolve(host).then(
      (addresses) => {
        const allowed = addresses.filter((address) => mayReach(allow, host, address));
        const found = allowed.map((address) => ({ address, family: isIP(address) }));
        done(found.length > 0 ? null : outOfReach(host), found);
      },
      (error) => done(error, []),
    );
  };
  // With `autoSelectFamily` a socket always asks for the whole list.
  const connect = buildConnector({ lookup: lookUpAllowed, autoSelectFamily: true });

  return new Agent({
    connect(options, done) {
      const { hostname } = options;
      // A socket looks up names only.
      if (isIP(hostname) && !mayReach(allow, hostname, hostname)) done(outOfReach(hostname), null);
      else connect(options, done);
    },
  });
}
