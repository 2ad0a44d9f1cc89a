import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: "test/support/global-setup.ts",
    setupFiles: "test/support/loopback-only.js",
    // Tests spend much of their time waiting for servers, so no core is kept free.
    maxWorkers: "100%",
    // Generous, so that a busy machine fails no test that is right.
    testTimeout: 60_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000 } },
  },
});
