import assert from "node:assert/strict";
import { createServer } from "node:http";
import { keccakText } from "../../core/formats/json.ts";
import { fetchServed } from "../../tasks/documents/served.ts";
import { listening } from "../support/http.ts";
import { freePort } from "../support/project.ts";

describe("fetching a cell's own documents (NODE-32)", () => {
  const built = { hash: keccakText("{}"), bytes: 2 };
  const files = { "registration.json": built, "aid-document.json": built, "agent-card.json": built };
  const at = (publicUrl) => ({ presence: {}, runtime: { http: { publicUrl } } });

  async function findingOf(answer, timeoutMs) {
    const { url, close } = await listening(createServer((_, response) => answer(response)));
    const served = await fetchServed(at(url), files, timeoutMs);
    close();
    assert.equal(served.length, 3);
    return [served[0].ok, served[0].detail];
  }

  const OTHER = [false, "serves something other than the built file"];

  it("accepts the built bytes and no others", async () => {
    assert.deepEqual(await findingOf((response) => response.end("{}")), [true, "served as built"]);
    assert.deepEqual(await findingOf((response) => response.end("[]")), OTHER);
  });

  it("does not wait for the end of a body that is too long", async () => {
    assert.deepEqual(await findingOf((response) => response.write("{}".repeat(1000))), OTHER);
  });

  it("gives up on a server that stalls, before its headers or after", async () => {
    for (const answer of [() => {}, (response) => response.write("{")])
      assert.deepEqual(await findingOf(answer, 100), [false, "no answer within 0.1 s"]);
  });

  it("follows no redirect", async () => {
    const redirect = (response) => response.writeHead(302, { location: "/elsewhere" }).end();
    assert.deepEqual(await findingOf(redirect), [false, "answers with status 302"]);
  });

  it("names a refused connection, and fetches nothing without a public URL", async () => {
    const [{ detail }] = await fetchServed(at(`http://127.0.0.1:${await freePort()}`), files);
    assert.match(detail, /cannot be reached \(connect ECONNREFUSED/);
    assert.deepEqual(await fetchServed(at(undefined), files), []);
  });
});
