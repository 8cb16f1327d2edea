/** Where coding agents keep their sessions in the user's home. */
import { existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { UserError } from "../../trace/errors.ts";

const namesIn = (folder: string): string[] => (existsSync(folder) ? readdirSync(folder) : []);

export function localSessions(env: NodeJS.ProcessEnv = process.env): string[] {
  const home = homedir();
  const claude = env.CLAUDE_CONFIG_DIR?.split(",").filter(Boolean) ?? [];
  if (claude.length === 0)
    claude.push(join(home, ".claude"), join(env.XDG_CONFIG_HOME || join(home, ".config"), "claude"));
  const codex = env.CODEX_HOME || join(home, ".codex");
  const gemini = join(env.GEMINI_CLI_HOME || home, ".gemini", "tmp");
  const opencode = join(env.XDG_DATA_HOME || join(home, ".local", "share"), "opencode");
  const databases = namesIn(opencode).filter((name) => /^opencode.*\.db$/.test(name));
  const found = [
    ...claude.map((folder) => join(folder.trim(), "projects")),
    join(codex, "sessions"),
    join(codex, "archived_sessions"),
    ...namesIn(gemini).map((project) => join(gemini, project, "chats")),
    // An upgrade copies the older folder into the database.
    ...(databases.length > 0 ? databases : ["storage"]).map((name) => join(opencode, name)),
  ].filter((path) => existsSync(path));
  if (found.length > 0) return found;
  throw new UserError(
    `Found no sessions of Claude Code, Codex, Gemini CLI or opencode in ${home}.`,
    "If they are kept elsewhere, give their folder as a path.",
  );
}
