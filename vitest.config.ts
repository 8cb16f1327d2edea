import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.{ts,tsx}"],
    exclude: ["test/live/**", "test/agents/**"],
    globalSetup: "test/support/global-setup.ts",
    setupFiles: "test/support/setup.ts",
    // Most tests wait for a browser or a child process, so even a small machine can run several.
    maxWorkers: Math.min(8, Math.max(3, availableParallelism())),
    // No test is timed; these only end one that hangs.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
