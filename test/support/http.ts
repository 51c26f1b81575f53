import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";

/** One request with exactly these headers, which `fetch` would not allow. A body that is not text is sent as JSON. */
export async function send(url, path, { method, headers, body, as } = {}) {
  const payload = body === undefined || typeof body === "string" || Buffer.isBuffer(body) ? body : JSON.stringify(body);
  const outgoing = request(url, {
    path,
    agent: false,
    method: method ?? (payload === undefined ? "GET" : "POST"),
    headers: {
      ...(payload !== undefined && { "content-type": "application/json" }),
      ...(as !== undefined && { authorization: as }),
      ...headers,
    },
  });
  const [response] = await once(outgoing.end(payload), "response");
  const answer = await text(response);
  const isJson = answer !== "" && response.headers["content-type"]?.startsWith("application/json");
  return { status: response.statusCode, headers: response.headers, body: isJson ? JSON.parse(answer) : answer };
}

/** Has a server listen on a free port of this machine. */
export async function listening(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  return { url: `http://127.0.0.1:${port}`, port, close: () => server.close().closeAllConnections() };
}
