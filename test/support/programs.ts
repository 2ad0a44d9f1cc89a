import { inject, TestRunner } from "vitest";

/** Skips the test that is running if this machine lacks the program. CI refuses to start without them all. */
export function needs(program: "redis-server" | "chromium" | "bubblewrap" | "llama-server" | "cargo" | "mail servers") {
  TestRunner.getCurrentTest().context.skip(inject("missing").includes(program), `needs ${program}`);
}
