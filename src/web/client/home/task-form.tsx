import { type KeyboardEvent, type ReactNode, type SyntheticEvent, useState } from "react";
import { Failure } from "../common.tsx";
import { startTask } from "../data/api.ts";
import { hrefOf } from "../route.ts";

// Kept while the page lives: the usual next step after a run is the same task with one switch changed.
let last = { task: "", url: "", model: "", pruner: true, signal: true, guard: true };

const DEFENCES = { pruner: "Keep state in the page view", signal: "Change signal", guard: "Repetition guard" } as const;

export function TaskForm({ models, isBusy }: { models: string[]; isBusy: boolean }): ReactNode {
  const [fields, setFields] = useState({ ...last, model: last.model || (models[0] ?? "") });
  const [error, setError] = useState<unknown>();

  const bind = (name: "task" | "url" | "model") => ({
    required: true,
    value: fields[name],
    onChange: ({ target }: { target: { value: string } }) => setFields({ ...fields, [name]: target.value }),
  });

  async function submit(event: SyntheticEvent): Promise<void> {
    event.preventDefault();
    if (isBusy) return;
    last = fields;
    setError(undefined);
    try {
      location.hash = hrefOf(await startTask({ ...fields, pruner: fields.pruner ? "state" : "naive" }));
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
        <input list="models" spellCheck={false} {...bind("model")} />
      </label>
      <datalist id="models">
        {models.map((model) => (
          <option key={model} value={model} />
        ))}
      </datalist>
      {fields.model.startsWith("offline") && (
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
      {error !== undefined && (
        <div className="wide">
          <Failure error={error} />
        </div>
      )}
    </form>
  );
}

function submitOnCtrlEnter(event: KeyboardEvent<HTMLTextAreaElement>): void {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.currentTarget.form?.requestSubmit();
}
