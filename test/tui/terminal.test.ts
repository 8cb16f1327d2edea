import { rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, it } from "vitest";
import { BIN } from "../support/cli.ts";
import { KEYS, type openTerminal } from "../support/terminal.ts";
import { tuiWorkspace } from "./open.ts";
import { BROKEN, progress, writeRun } from "./runs.ts";

type Terminal = ReturnType<typeof openTerminal>;

const TURNSCOPE = `"${process.execPath}" "${BIN}"`;

function withBrokenRun() {
  const space = tuiWorkspace();
  return { ...space, ...writeRun(space.dir, "broken", BROKEN) };
}

function cellsOf({ emulator }: Terminal, y: number) {
  return Array.from({ length: emulator.cols }, (_, x) => emulator.buffer.active.getLine(y)?.getCell(x));
}

describe("the terminal is restored", () => {
  const endings = {
    "after q": { end: (tui: Terminal) => tui.child.write("q"), code: 0 },
    "after Ctrl-C in a form": { end: (tui: Terminal) => tui.child.write(`/x${KEYS.ctrlC}`), code: 0 },
    "after SIGTERM": { end: (_: Terminal, pid: number) => process.kill(pid, "SIGTERM"), code: 143 },
    "after a crash": { end: (_: Terminal, pid: number) => process.kill(pid, "SIGUSR2"), code: 1 },
  };
  it.each(Object.entries(endings))("%s", async (_, { end, code }) => {
    const { cwd, id, terminal } = withBrokenRun();
    writeFileSync(
      join(cwd, "fault.cjs"),
      'console.log("pid", process.pid); process.on("SIGUSR2", () => { throw Error("planted"); });',
    );
    const script = `before=$(stty -g); "${process.execPath}" -r ./fault.cjs "${BIN}" view ${id}; code=$?
      [ "$before" = "$(stty -g)" ] && echo "exit $code, modes kept"; read _`;
    const tui = terminal(["sh", "-c", script], { rows: 40 });
    await tui.waitFor("q quit");
    end(tui, Number(/pid (\d+)/.exec(tui.output().replace(/\p{Cc}\[\d+m/gu, ""))?.[1]));
    const screen = await tui.waitFor(`exit ${code}, modes kept`);
    expect(screen.includes("planted")).toBe(code === 1);
    expect(tui.emulator.buffer.active.type).toBe("normal");
    expect(tui.emulator.modes).toMatchObject({ wraparoundMode: true, bracketedPasteMode: false });
    expect(tui.output().lastIndexOf("\x1b[?25h")).toBeGreaterThan(tui.output().lastIndexOf("\x1b[?25l"));
  });

  it("by Ctrl-Z, until fg", async () => {
    const { id, terminal } = withBrokenRun();
    const shell = terminal(["sh", "-i"]);
    await shell.press(`${TURNSCOPE} view ${id}\r`, "q quit");
    await shell.press("\x1a", "Stopped");
    await shell.press("fg\r", "q quit");
    await shell.press("j", "Turn 5 of");
    await shell.press("q", (screen) => !screen.includes("q quit"));
    shell.child.write("exit\r");
    await shell.exited;
  });
});

describe("the screen", () => {
  it("follows a resize, keeping the selection, and says when it is too small", async () => {
    const { id, open } = withBrokenRun();
    const tui = await open(["view", id]);
    await tui.press("jj", "Turn 6 of");
    tui.resize(30, 8);
    await tui.waitFor("Too small");
    tui.resize(160, 40);
    await tui.waitFor(
      () => /q quit/.test(tui.lines()[38] ?? "") && tui.lines().some((row) => /Turn 6 of.{140}/.test(row)),
    );
  });

  it("draws live frames where CI is set, and no colour under NO_COLOR", async () => {
    const { id, open } = withBrokenRun();
    const hasColour = (tui: Terminal) =>
      tui.lines().some((_, y) => cellsOf(tui, y).some((cell) => !cell?.isFgDefault()));
    expect(hasColour(await open(["view", id], { env: { CI: "true" } }))).toBe(true);
    expect(hasColour(await open(["view", id], { env: { NO_COLOR: "1" } }))).toBe(false);
  });

  it("lines up Korean and emoji", async () => {
    const { dir, open } = tuiWorkspace();
    const { id } = writeRun(
      dir,
      "배송",
      ["배송 옵션", "👍👩‍👩‍👧", "plain", "배송 옵션을 선택하고 결제하세요"].map(progress),
    );
    const tui = await open(["view", id]);
    const turnRows = tui.lines().flatMap((row, y) => (/ \d +click/.test(row) ? [y] : []));
    const dividers = turnRows.map((y) => cellsOf(tui, y).findIndex((cell) => cell?.getChars() === "│"));
    expect(dividers).toEqual([34, 34, 34, 34]);
  });

  it("shows a trace's escape sequences as text, in every tab and in the list", async () => {
    const { dir, open } = tuiWorkspace();
    const text = "\x1b]0;owned\x07\x1b[41m\x9b2J";
    const { id } = writeRun(dir, "hostile", [progress(text), progress(`${text}!`)], { task: text });
    const tui = await open(["view", id], { columns: 160, rows: 40 });
    for (const [key, sign] of Object.entries({
      2: "by section",
      3: "reasoning",
      4: "really changed",
      w: "Findings",
      "q\x1b": "1 run",
    })) {
      expect(await tui.press(key, sign)).toContain("\\x1b]0;owned\\x07");
    }
    for (const sequence of ["\x1b]0;", "\x1b[41m", "\x9b"]) expect(tui.output()).not.toContain(sequence);
  });

  it("answers keys that were typed before it started", async () => {
    const { id, terminal } = withBrokenRun();
    await terminal([process.execPath, BIN, "view", id]).press("jj", "Turn 6 of");
  });

  it("never takes a paste for keys", async () => {
    const { open } = withBrokenRun();
    const tui = await open([]);
    const paste = (text: string) => `\x1b[200~${text}\x1b[201~`;
    await tui.press(`${paste("dy")}/${paste("blind\rspot")}`, '1 of 1 run match "blind spot"');
  });

  it("shows a 2 MB message, and a diff with nothing to line up", async () => {
    const { dir, open } = tuiWorkspace();
    const lines = Array.from({ length: 60_000 }, (_, at) => `line ${at} of a page that is far too long`);
    const pages = [lines.join("\n"), lines.toReversed().join("\n"), "x".repeat(2 << 20)];
    const tui = await open([
      "view",
      writeRun(
        dir,
        "huge",
        pages.map((page, at) => ({ ref: `e${at}`, page })),
      ).id,
    ]);
    await tui.press(KEYS.enter, "Too unlike to line up");
    await tui.press("G", "too long to show");
    await tui.press("JJ2 ", "x".repeat(70));
  });

  it("outlives the run's file", async () => {
    const { id, path, open } = withBrokenRun();
    const tui = await open(["view", id]);
    rmSync(dirname(path), { recursive: true });
    await tui.press("j", "Cannot show turn 5");
    await tui.press(KEYS.escape, "No runs yet.");
  });
});

describe("the command", () => {
  it("prints plain text without a terminal", async () => {
    const { id, run, json } = withBrokenRun();
    expect(await run([])).toMatchObject({ code: 0, stdout: (await run(["ls"])).stdout });
    expect(await run(["view", id])).toMatchObject({ code: 0, stdout: (await run(["check", id])).stdout });
    expect((await json(["view", id])).json.turns).toBe(35);
  });

  it("refuses an unknown command or run without taking the screen", async () => {
    const { terminal } = withBrokenRun();
    for (const args of [["veiw"], ["view", "nothing"]]) {
      const tui = terminal([process.execPath, BIN, ...args]);
      expect((await tui.exited).exitCode).toBe(2);
      expect(tui.text()).toContain(args.at(-1));
      expect(tui.output()).not.toContain("?1049h");
    }
  });

  it("reads a log from standard input, and keys from the terminal", async () => {
    const { path, terminal } = withBrokenRun();
    const tui = terminal(["sh", "-c", `cat "${path}" | ${TURNSCOPE} view -`]);
    await tui.waitFor("q quit");
    await tui.press("j", "Turn 5 of 35");
    tui.child.write("q");
    expect((await tui.exited).exitCode).toBe(0);
  });
});
