import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import solc from "solc/package.json" with { type: "json" };
import { compile as realCompile } from "../../tasks/bundle/solc.ts";
import { listening } from "../support/http.ts";

const problem = (customCode, message) => ({ customCode, message, errorId: randomUUID() });

/** Blanks these ranges of unprefixed code. It shares nothing with the product's own comparison. */
function blanked(code, ranges) {
  const digits = [...code];
  for (const { start, length } of ranges) digits.fill("0", start * 2, (start + length) * 2);
  return digits.join("");
}

const linksOf = (references) => Object.values(references).flatMap(Object.values).flat();

/**
 * Sourcify's v2 API on a loopback port: look up, submit, poll. It compiles what it is sent, and accepts only code that
 * equals the chain's byte for byte. `verified` holds what it learned of each address.
 */
export async function startSourcify(rpc, compile = realCompile, holdMs = 5000) {
  const verified = new Map();
  const jobs = new Map();

  async function judge(address, { stdJsonInput, contractIdentifier, compilerVersion, creationTransactionHash }) {
    if (!new RegExp(`^v?${solc.version}\\+commit\\.[0-9a-f]{8}$`).test(compilerVersion)) {
      return problem("unsupported_compiler_version", `No compiler ${compilerVersion}`);
    }
    const [file, name] = contractIdentifier.split(":");
    const built = (await compile(stdJsonInput, file)).find(({ contractName }) => contractName === name);
    const open = [...linksOf(built.deployedLinkReferences), ...Object.values(built.immutableReferences).flat()];
    const code = await rpc("eth_getCode", address, "latest");
    if (blanked(code.slice(2), open) !== blanked(built.deployedBytecode.slice(2), open)) {
      return problem("no_match", "The onchain and recompiled bytecodes don't match.");
    }

    let constructorArguments;
    if (creationTransactionHash) {
      const { input } = await rpc("eth_getTransactionByHash", creationTransactionHash);
      const [made, ours] = [input.slice(0, built.bytecode.length), built.bytecode].map((creation) =>
        blanked(creation.slice(2), linksOf(built.linkReferences)),
      );
      if (made !== ours) return problem("no_match", "The creation does not match.");
      constructorArguments = `0x${input.slice(built.bytecode.length)}`;
    }
    verified.set(address, { name, constructorArguments });
  }

  function contractAt(chainId, address) {
    const match = verified.has(address) ? "exact_match" : null;
    const creationMatch = verified.get(address)?.constructorArguments ? match : null;
    return { match, creationMatch, runtimeMatch: match, chainId, address };
  }

  async function answer(request) {
    const [, , route, first, address] = request.url.split("/");
    if (route === "contract") return [verified.has(address) ? 200 : 404, contractAt(first, address)];
    if (request.method === "POST") {
      if (Number(first) !== Number(await rpc("eth_chainId")))
        return [400, problem("unsupported_chain", "No such chain")];
      const verificationId = randomUUID();
      const ended = judge(address, await json(request)).catch(({ message }) => problem("compiler_error", message));
      jobs.set(verificationId, { chainId: first, address, ended, jobStartTime: new Date().toISOString() });
      return [202, { verificationId }];
    }
    const { ended, chainId, address: submitted, jobStartTime } = jobs.get(first);
    const state = await Promise.race([
      ended.then((error) => ({ isJobCompleted: true, error })),
      sleep(holdMs, { isJobCompleted: false }, { ref: false }),
    ]);
    return [200, { ...state, verificationId: first, jobStartTime, contract: contractAt(chainId, submitted) }];
  }

  const server = createServer(async (request, response) => {
    const [status, body] = await answer(request);
    response.writeHead(status, { "content-type": "application/json", connection: "close" }).end(JSON.stringify(body));
  });
  return {
    url: (await listening(server)).url,
    verified,
    jobs,
    stop: () => once(server.close(), "close"),
  };
}
