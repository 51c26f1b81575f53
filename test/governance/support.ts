import assert from "node:assert/strict";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { recoverMessageAddress } from "viem";
import { outputOf } from "../gates/market.ts";
import { listening } from "../support/http.ts";

export const toSign = async (rig, holdId) => outputOf(await rig.invoke("hold_status", { holdId })).toSign;

export async function rule(rig, verdict, { holdId }, key = rig.keys.owner) {
  const signature = await key.signTypedData((await toSign(rig, holdId))[verdict]);
  return rig.invoke(`hold_${verdict}`, { holdId, signature });
}

export function held(answer, reason = /./) {
  assert.equal(answer.gate, "held", JSON.stringify(answer));
  assert.match(answer.reason, reason);
  return answer;
}

/** Gives the lease's id. */
export async function grant(rig, terms) {
  const request = held(await rig.invoke("lease_request", terms));
  assert.equal(outputOf(await rule(rig, "approve", request)).outcome, "It is done.");
  return request.holdId;
}

/** A server that keeps what it is posted, and answers as `reply` says: a body, or a status. */
export async function listen() {
  const server = createServer(async (request, response) => {
    const message = await text(request);
    peer.posts.push(JSON.parse(message));
    peer.signer = await recoverMessageAddress({ message, signature: request.headers["foga-signature"] });
    if (typeof peer.reply === "number") response.writeHead(peer.reply).end();
    else response.end(JSON.stringify(peer.reply));
  });
  const { url, close } = await listening(server);
  const peer = { url: `${url}/secret-path`, posts: [], reply: {}, close };
  return peer;
}
