import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.{ts,tsx}"],
    exclude: ["test/live/**"],
    globalSetup: "test/support/global-setup.ts",
    setupFiles: "test/support/setup.ts",
    // No test is timed; these only end one that hangs.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
