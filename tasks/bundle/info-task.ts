import { allArtifacts, buildOfBundle, bundleHash } from "../../core/world/bundle.ts";
import { DECLARED, interfaceIdsOf } from "../../core/world/interfaces.ts";
import { columns, command, grouped } from "../terminal.ts";

export default ({ json }: { json: boolean }) =>
  command(json, async (terminal) => {
    const artifacts = allArtifacts();
    const { longVersion, settings: all } = buildOfBundle();
    const { outputSelection: _, remappings: __, ...settings } = all;
    const contracts = artifacts.map(({ contractName, sourceName, sourceHash, inputHash, deployedBytecode }) => ({
      contractName,
      sourceName,
      sourceHash,
      inputHash,
      bytes: deployedBytecode.length / 2 - 1,
    }));
    const interfaceIds = Object.fromEntries(
      Object.keys(DECLARED).flatMap((key) => Object.entries(interfaceIdsOf(key))),
    );
    const hash = bundleHash(artifacts);

    const sizes = contracts
      .filter(({ bytes }) => bytes > 0)
      .map(({ contractName, bytes, sourceName }) => [contractName, grouped(bytes), sourceName]);
    for (const table of [
      [["Contract", "Bytes", "Source"], ...sizes],
      [["Interface", "ERC-165 id"], ...Object.entries(interfaceIds)],
    ]) {
      for (const line of [...columns(table), ""]) terminal.line(line);
    }
    terminal.line(`solc ${longVersion}, ${JSON.stringify(settings)}`);
    terminal.line([`Bundle ${hash}: ${sizes.length} contracts with code, in ${artifacts.length} artifacts`, "bold"]);
    terminal.document({
      schema: "foga.bundle/1",
      bundleHash: hash,
      compiler: { version: longVersion, settings },
      contracts,
      interfaceIds,
    });
  });
