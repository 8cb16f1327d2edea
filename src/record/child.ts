/** Runs the user's command as if the shell had: the same terminal, the same signals, the same exit code. */
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { codeOf, messageOf, UserError } from "../trace/errors.ts";

export type ChildOptions = {
  env: NodeJS.ProcessEnv;
  /** Where the command's standard output goes. */
  stdout: NodeJS.WriteStream;
};

/** The code is a shell's: 128 and the signal's number, for a command that a signal ended. */
export type Exit = { code: number; signal?: NodeJS.Signals };

const PASSED_ON: NodeJS.Signals[] = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2"];

export async function runChild([program = "", ...args]: string[], { env, stdout }: ChildOptions): Promise<Exit> {
  let child: ChildProcess | undefined;
  // Listening starts first: the child may be up and asking to be signalled before `spawn` has returned.
  const stopPassing = passSignals((signal) => child?.kill(signal));
  try {
    child = spawn(program, args, { env, stdio: ["inherit", stdout, "inherit"] });
    const [code, signal] = (await once(child, "exit")) as [number, null] | [null, NodeJS.Signals];
    return signal === null ? { code } : { code: 128 + constants.signals[signal], signal };
  } catch (error) {
    const reason = codeOf(error) === "ENOENT" ? "there is no such command" : messageOf(error);
    throw new UserError(`Cannot run ${program}: ${reason}.`, "Put the command after --, as you would type it.");
  } finally {
    stopPassing();
  }
}

/**
 * Ctrl-C reaches the whole process group, the child too, and a second SIGINT would cut its clean-up short.
 * `kill PID` reaches only us. Node cannot see who was signalled, so an idle process in the group stands witness.
 */
function passSignals(send: (signal: NodeJS.Signals) => void): () => void {
  let witness = startWitness();
  async function onSignal(signal: NodeJS.Signals): Promise<void> {
    const asked = witness;
    witness = startWitness();
    if ((await asked.dismiss()) !== signal) send(signal);
  }
  for (const signal of PASSED_ON) process.on(signal, onSignal);
  return () => {
    for (const signal of PASSED_ON) process.off(signal, onSignal);
    witness.dismiss();
  };
}

/** `dismiss` gives the signal that had already ended the witness, if one had. */
function startWitness(): { dismiss(): Promise<NodeJS.Signals | null> } {
  // On Windows, SIGINT only ever comes from the console, which sends it to every process.
  if (process.platform === "win32") return { dismiss: async () => "SIGINT" };
  const idler = spawn("/bin/sh", ["-c", "ulimit -c 0; read -r line"], { stdio: ["pipe", "ignore", "ignore"] });
  const ended = new Promise<NodeJS.Signals | null>((resolve) => {
    idler.on("exit", (_, signal) => resolve(signal)).on("error", () => resolve(null));
  });
  return {
    dismiss() {
      idler.stdin.destroy();
      return ended;
    },
  };
}
