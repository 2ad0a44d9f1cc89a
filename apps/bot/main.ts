#!/usr/bin/env node
import { connectPatiently } from "../../core/connecting.ts";
import { run } from "./commands/index.ts";

// A reader such as `head` may leave early.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
  process.exit();
});

connectPatiently();
await run(process.argv.slice(2));
