import { type KeyboardEvent, type ReactNode, type SyntheticEvent, useEffect, useState } from "react";
import type { Task } from "../../protocol.ts";
import { Failure, TaskProblem } from "../common.tsx";
import { startTask } from "../data/api.ts";
import { hrefOf } from "../route.ts";

const BLANK = { task: "", url: "", model: "", pruner: true, signal: true, guard: true };

const DEFENCES = { pruner: "Keep state in the page view", signal: "Change signal", guard: "Repetition guard" } as const;

/** Kept for as long as the tab is open: the usual next step after a run is the same task with one switch changed. */
function useDraft(): [typeof BLANK, (fields: typeof BLANK) => void] {
  const [draft, setDraft] = useState(() => ({ ...BLANK, ...JSON.parse(sessionStorage.getItem("task") ?? "{}") }));
  useEffect(() => sessionStorage.setItem("task", JSON.stringify(draft)), [draft]);
  return [draft, setDraft];
}

/** `failedStart` says why the last task never opened its page, also to a form that was left meanwhile. */
type Props = { models: string[]; isBusy: boolean; failedStart?: Task };

export function TaskForm({ models, isBusy, failedStart }: Props): ReactNode {
  const [fields, setFields] = useDraft();
  const [error, setError] = useState<unknown>();
  const model = fields.model.trim() || (models[0] ?? "");

  const bind = (name: "task" | "url" | "model") => ({
    required: true,
    value: fields[name],
    onChange: ({ target }: { target: { value: string } }) => setFields({ ...fields, [name]: target.value }),
  });

  async function submit(event: SyntheticEvent): Promise<void> {
    event.preventDefault();
    if (isBusy) return;
    setError(undefined);
    try {
      location.hash = hrefOf(await startTask({ ...fields, model, pruner: fields.pruner ? "state" : "naive" }));
    } catch (failure) {
      setError(failure);
    }
  }

  return (
    <form className="card task" aria-label="New task" onSubmit={submit}>
      <label className="wide">
        Task
        <textarea
          rows={2}
          placeholder='Click "Delivery options". Click "Express".'
          onKeyDown={submitOnCtrlEnter}
          {...bind("task")}
        />
      </label>
      <label>
        Start at
        <input type="url" placeholder="http://localhost:3000" {...bind("url")} />
      </label>
      <label>
        Model
        <input list="models" spellCheck={false} placeholder={model} {...bind("model")} required={false} />
      </label>
      <datalist id="models">
        {models.map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      {model.startsWith("offline") && (
        <p className="wide facts">
          offline is a rule-based stand-in, not a model. It follows steps such as: Type "milk" into "Search". Press
          Enter.
        </p>
      )}
      <div className="wide switches">
        {(["pruner", "signal", "guard"] as const).map((name) => (
          <label key={name}>
            <input
              type="checkbox"
              checked={fields[name]}
              onChange={({ target }) => setFields({ ...fields, [name]: target.checked })}
            />
            {DEFENCES[name]}
          </label>
        ))}
        <button type="submit" className="button primary" disabled={isBusy}>
          Start
        </button>
      </div>
      <div className="wide">{error ? <Failure error={error} /> : <TaskProblem task={failedStart} />}</div>
    </form>
  );
}

function submitOnCtrlEnter(event: KeyboardEvent<HTMLTextAreaElement>): void {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.currentTarget.form?.requestSubmit();
}
