/** `turnscope proxy`. Stdout holds only the variables, so that a shell can read them. */
import type { RecordFlags } from "./commands/record.ts";
import { note, print, printJson } from "./output.ts";
import { explainSilence, startRecording } from "./recording.ts";
import { onInterrupt } from "./signals.ts";

export async function proxy(flags: RecordFlags): Promise<void> {
  const { url, variables, run, stop } = await startRecording("proxy", undefined, flags);
  const interrupted = new Promise<void>(onInterrupt);

  note(run ? `Recording to ${run.id} through ${url}.` : `Listening on ${url}.`);
  note("Set these variables where your agent runs, and press Ctrl-C here when it is done.");
  if (flags.json) printJson({ url, variables, run: run?.id ?? null, path: run?.path ?? null });
  else
    print(
      Object.entries(variables)
        .map(([name, value]) => `export ${name}=${value}`)
        .join("\n"),
    );

  await interrupted;
  const recorded = await stop({ status: "done" });
  explainSilence(recorded);
  if (recorded.playback?.missed) process.exitCode = 1;
}
