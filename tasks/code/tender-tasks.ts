import { cellTask } from "../cell/options.ts";
import { optional } from "../options.ts";

export const postOptions = [
  optional("publish", 'The files and folders that become PUBLIC, with commas between. "." is all of them'),
  optional("exclude", "Files and folders inside those that stay private, with commas between"),
  optional("reward", 'With its unit: "0.01 ETH"'),
  optional("judge", "Another cell, to run the checks and rule"),
  optional("submitIn", "Seconds in which work can be submitted (default: a day)"),
  optional("judgmentWindowSeconds", "The judge's time for each submission (default: three days)"),
  optional("jobId", "A new name, to post the same task once more"),
  optional("mode", "simulate, to list the files and post nothing"),
] as const;

const post = cellTask(["code", "post"], "Offer the selected task as a tender, and publish its files");
for (const option of postOptions) post.addOption(option);

export default [post.setAction(() => import("./post-task.ts")).build()];
