import assert from "node:assert/strict";
import { existsSync, globSync, readdirSync, readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { scratchFoga } from "../support/foga.ts";
import { scratchProject } from "../support/project.ts";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const read = (path) => readFileSync(join(ROOT, path), "utf8");
const manifest = JSON.parse(read("package.json"));

describe("the package", () => {
  it("declares every package that its code imports (NODE-47)", () => {
    const sources = globSync(["index.ts", "{agent,bin,core,features,ignition,library,node,tasks}/**/*.{ts,js}"], {
      cwd: ROOT,
    });
    const imports = /(?:^(?:import|export|\}).* from |\bimport\()"((?:@[\w-]+\/)?\w[^"/]*)[^"]*"/gm;
    const names = new Set(sources.flatMap((path) => [...read(path).matchAll(imports)].map(([, name]) => name)));
    const declared = { ...manifest.dependencies, ...manifest.devDependencies };

    assert(names.has("viem"));
    assert.deepEqual(
      [...names].filter((name) => !isBuiltin(name) && !(name in declared)),
      [],
    );
  });

  it("names no registry in its lockfile", () => {
    assert.doesNotMatch(read("package-lock.json"), /"resolved"/);
  });

  it("has a server.json for this very package and version", () => {
    const {
      name,
      version,
      packages: [npm],
    } = JSON.parse(read("server.json"));
    assert.deepEqual(
      [name, version, npm.identifier, npm.version],
      [manifest.mcpName, manifest.version, manifest.name, manifest.version],
    );
  });
});

describe("the foga command", () => {
  const foga = scratchFoga();

  it("gives its own version, not Hardhat's (FF-50)", async () => {
    assert.equal((await foga.run(["--version"])).stdout, `${manifest.version}\n`);
  });

  it("leads its help with the quickstart, and calls itself foga", async () => {
    const [general, ofTask] = await Promise.all([foga.run([]), foga.run(["genesis", "--help"])]);
    assert.match(general.stdout, /Start here:\n {2}foga quickstart/);
    assert.match(ofTask.stdout, /Usage: foga genesis \[OPTIONS\]/);
    assert.doesNotMatch(general.stdout + ofTask.stdout, /hardhat [[<]/);
    assert.deepEqual(readdirSync(foga.cwd), []);
  });

  it("deploys foga/world from a folder that is no project, and leaves the books there", async () => {
    const project = await scratchProject();
    const node = await project.startNode();
    const deploy = ["ignition", "deploy", "foga/world", "--network", "rpc"];
    const { code, stdout, stderr } = await foga.run(deploy, { FOGA_RPC_URL: project.url }).finally(node.stop);

    assert.equal(code, 0, stderr);
    assert.match(stdout, /Next: (npx )?foga genesis --network rpc/);
    assert(existsSync(join(foga.cwd, "deployments/rpc/TaskToken.json")));
    assert.deepEqual(readdirSync(join(foga.cwd, "ignition/modules")), []);
  });
});
