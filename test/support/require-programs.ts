// Fails wherever tests would skip for want of a program. It asks what they ask.
import assert from "node:assert/strict";
import { requireSandbox } from "../../core/sandbox/command.ts";
import { browserPath } from "./browser.ts";
import { isPostgresInstalled } from "./postgres.ts";

assert(browserPath, "There is no Chromium on PATH.");
assert(isPostgresInstalled, "PostgreSQL's initdb is neither on PATH nor under /usr/lib/postgresql.");
await requireSandbox();
