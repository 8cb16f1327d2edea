import type { Command } from "commander";

export function addLookCommands(_program: Command): void {}
