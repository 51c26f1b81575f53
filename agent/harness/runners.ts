/** Programs that run tests, and the files that tell them what to run. One such file can make a check run nothing. */
const RUNNERS: { programs: string[]; settings: string[] }[] = [
  {
    programs: ["npm", "npx", "yarn", "pnpm", "mocha", "jest", "vitest"],
    settings: ["**/package.json", ".npmrc", ".mocharc*", "jest.config.*", "vitest.*", "vite.config.*"],
  },
  { programs: ["yarn"], settings: [".yarnrc*", ".yarn"] },
  { programs: ["pnpm"], settings: [".pnpmfile.*", "pnpm-workspace.yaml"] },
  { programs: ["hardhat"], settings: ["hardhat.config.*"] },
  { programs: ["cargo"], settings: ["**/Cargo.toml", ".cargo", "rust-toolchain*"] },
  { programs: ["go"], settings: ["**/go.mod", "go.work"] },
  { programs: ["forge"], settings: ["foundry.toml", "remappings.txt", ".env", "lib/forge-std"] },
  // `python -m NAME` prefers a module of that name in the working folder.
  {
    programs: ["pytest"],
    settings: ["*pytest", "*pytest.*", "pyproject.toml", "setup.cfg", "tox.ini", "**/conftest.py"],
  },
  { programs: ["unittest"], settings: ["unittest", "unittest.*"] },
  { programs: ["make"], settings: ["*Makefile", "*.mk"] },
];

/** The settings of the runners that these shell lines name, whether or not the files exist yet. */
export function settingsOf(lines: readonly string[]): string[] {
  const words = new Set(lines.flatMap((line) => line.split(/[^\w.-]+/)));
  return RUNNERS.filter(({ programs }) => programs.some((name) => words.has(name))).flatMap(({ settings }) => settings);
}

const SCRIPT =
  /(?:\b(?:node|tsx|sh|bash|python3?)(?: +-\S+)* +(?:\.\/)?|(?:^|[;&|])\s*@?\.\/)(\w[\w.-]*(?:\/\w[\w.-]*)*)/gm;

/** The files that these shell lines start as programs, such as `check.js` in `node check.js`. */
export const scriptsOf = (lines: readonly string[]): string[] =>
  lines.flatMap((line) => [...line.matchAll(SCRIPT)].flatMap(([, path]) => path ?? []));
