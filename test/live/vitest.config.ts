import { defineConfig } from "vitest/config";

/** Unlike the main suite, this one keeps the developer's keys, and sends them to the real services. */
export default defineConfig({
  test: { include: ["test/live/**/*.test.ts"], testTimeout: 300_000 },
});
