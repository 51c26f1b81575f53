// Prints the shell line that confines a command. It is a program of its own because the library also looks at the
// process's working folder: it searches it at every call, and leaves placeholder files there if it may be written.
// The library's manager is left out. It is one to a process, runs a proxy, and opens a shared folder in /tmp.
import { dirname } from "node:path";
import { getApplySeccompBinaryPath } from "@anthropic-ai/sandbox-runtime/dist/sandbox/generate-seccomp-filter.js";

export type Confinement = {
  command: string;
  read: string[];
  write: string[];
  hidden: string[];
  frozen: string[];
  hasNetwork: boolean;
};

const { command, read, write, hidden, frozen, hasNetwork }: Confinement = JSON.parse(process.argv[2] ?? "");
const filter = getApplySeccompBinaryPath();
const params = {
  command,
  binShell: "/bin/sh",
  // Its working folder is an empty one, so there is nothing for ripgrep to find.
  ripgrepConfig: { command: "true" },
  needsNetworkRestriction: !hasNetwork,
  readConfig: {
    denyOnly: ["/"],
    literalDenyOnly: hidden,
    literalAllowWithinDeny: [...read, ...write, ...(filter ? [dirname(filter)] : [])],
  },
  writeConfig: {
    allowOnly: ["/dev/null"],
    literalAllowOnly: write,
    denyWithinAllow: [],
    literalDenyWithinAllow: frozen,
  },
};

/** The library hides each folder behind one in memory, which a command could fill with half of the machine's. */
function sized(line: string): string {
  const size = `--size ${64 * 2 ** 20}`;
  const bounded: Record<string, string> = {
    "--tmpfs": `${size} --tmpfs`,
    "--dev /dev": `--dev /dev ${size} --tmpfs /dev/shm --remount-ro /dev`,
  };
  // A quoted path is matched whole, so that nothing in a folder's name is taken for an option.
  return line.replace(/'[^']*'|"[^"]*"|\\.|(?<= )(?:--tmpfs|--dev \/dev)(?= )/gs, (word) => bounded[word] ?? word);
}

if (process.platform === "darwin") {
  const library = await import("@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js");
  process.stdout.write(library.wrapCommandWithSandboxMacOS(params));
} else {
  const library = await import("@anthropic-ai/sandbox-runtime/dist/sandbox/linux-sandbox-utils.js");
  process.stdout.write(sized(await library.wrapCommandWithSandboxLinux(params)));
}
