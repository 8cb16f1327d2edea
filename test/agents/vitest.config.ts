import { defineConfig } from "vitest/config";

/** Other people's agents and a real model, as `install.mjs` puts them in `.installed/`. They are heavy: one at a time. */
export default defineConfig({
  test: {
    include: ["test/agents/*.test.ts"],
    globalSetup: "test/support/global-setup.ts",
    setupFiles: "test/support/setup.ts",
    fileParallelism: false,
    testTimeout: 900_000,
    hookTimeout: 300_000,
  },
});
