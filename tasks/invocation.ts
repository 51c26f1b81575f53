import { basename } from "node:path";

const isFoga = basename(process.argv[1] ?? "").startsWith("foga");

/** What the user typed before the task's name, for the commands that we suggest. */
export const PROGRAM = !isFoga ? "npx hardhat" : process.env.npm_command === "exec" ? "npx foga" : "foga";
