import { basename } from "node:path";

const isFoga = basename(process.argv[1] ?? "").startsWith("foga");

/** What the user typed before the task's name, for the commands that we suggest. */
export const PROGRAM = !isFoga ? "npx hardhat" : process.env.npm_command === "exec" ? "npx foga" : "foga";

/** Our messages suggest commands as `foga …`. A person is shown them as they would type them. */
export const asTyped = (text: string) => text.replace(/`foga(?= [a-z])/g, `\`${PROGRAM}`);
