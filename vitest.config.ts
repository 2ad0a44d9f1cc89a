import { readdirSync, readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

/**
 * What changes or counts something for a whole process, and may leave a trace in it.
 * React reads NODE_ENV, which the console sets.
 */
const GLOBAL = /\bvi\.(?:mock|useFakeTimers)|from "(?:nock|react)"|process\.chdir|\/metrics\b/;

/** Begun last, any of these would keep the run going long after the rest. */
const LONG = /\/(?:chaos|demo|walk|start|end-to-end|processes)\.test\.ts$/;

class LongFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const rank = ({ moduleId }: TestSpecification) => Number(!LONG.test(moduleId));
    // A worker is kept only from one file to the next of the same project.
    return (await super.sort(files)).sort((a, b) => a.project.name.localeCompare(b.project.name) || rank(a) - rank(b));
  }
}

const files = readdirSync("test", { recursive: true, encoding: "utf8" })
  .filter((name) => name.endsWith(".test.ts"))
  .map((name) => `test/${name}`);

/** Loading the product takes longer than most files' tests, so only those that need it get a process of their own. */
const project = (isolate: boolean) => ({
  test: {
    name: isolate ? "alone" : "together",
    isolate,
    // As the server runs. Optimising Prisma's WebAssembly takes more time than it saves.
    execArgv: ["--no-wasm-tier-up", "--no-wasm-dynamic-tiering"],
    include: files.filter((path) => GLOBAL.test(readFileSync(path, "utf8")) === isolate),
    setupFiles: "test/support/loopback-only.js",
    experimental: { fsModuleCache: true },
    // Generous, so that a busy machine fails no test that is right.
    testTimeout: 300_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000 } },
  },
});

export default defineConfig({
  test: {
    globalSetup: "test/support/global-setup.ts",
    // Tests often wait for servers, so there are more workers than cores, which Vitest allows no percentage to ask for.
    // They share one PostgreSQL, whose connections set the most.
    maxWorkers: Math.min(availableParallelism() + 2, 12),
    sequence: { sequencer: LongFirst },
    projects: [project(false), project(true)],
  },
});
