import type { IncomingMessage } from "node:http";
import { nestsDeeper } from "../../../core/formats/nesting.ts";
import { Rejection } from "../../access/rejection.ts";
import { bodyRoom } from "./body-room.ts";

export const MAX_NESTING = 64;

const JSON_TYPE = /^application\/([\w.-]+\+)?json\s*(;|$)/i;
const utf8 = new TextDecoder("utf-8", { fatal: true });

/** The body of a request cannot be read as JSON. */
export class NotJson extends Rejection {}

/** The body's bytes, straight from the socket. No more than the limit is ever held. */
export async function readBody(incoming: IncomingMessage, maxBytes: number): Promise<Buffer> {
  const { "content-length": length = "0", "transfer-encoding": encoding } = incoming.headers;
  const tooLarge = () => new Rejection(413, `The body is over ${maxBytes} bytes.`, { connection: "close" });
  if (Number(length) > maxBytes) throw tooLarge();
  if (length === "0" && encoding === undefined) return Buffer.alloc(0);

  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of incoming.iterator({ destroyOnReturn: false })) {
      size += chunk.length;
      if (size > maxBytes) throw tooLarge();
      bodyRoom.take(incoming, chunk.length);
      chunks.push(chunk);
    }
  } catch (error) {
    throw error instanceof Rejection ? error : new Rejection(400, "The body was cut short.");
  }
  return Buffer.concat(chunks);
}

/** An empty body is undefined, and needs no type. */
export function parseBody(bytes: Buffer, contentType: string | undefined): unknown {
  const isTypeWrong = contentType === undefined ? bytes.length > 0 : !JSON_TYPE.test(contentType);
  if (isTypeWrong) throw new Rejection(415, "Send the body as application/json.");
  if (bytes.length === 0) return undefined;

  let value: unknown;
  try {
    value = JSON.parse(utf8.decode(bytes));
  } catch (error) {
    throw new NotJson(400, `The body is not JSON in UTF-8 (${(error as Error).message}).`);
  }
  if (nestsDeeper(value, MAX_NESTING)) throw new Rejection(400, `The body nests more than ${MAX_NESTING} levels deep.`);
  return value;
}
