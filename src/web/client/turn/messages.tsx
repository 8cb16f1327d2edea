/** A turn's whole input, and its reply. */
import { type ReactNode, useCallback, useContext, useEffect, useRef, useState } from "react";
import { patternFor, textOf } from "../../../runs/matches.ts";
import type { Message, ToolCall } from "../../../trace/message.ts";
import { counted } from "../../../trace/text.ts";
import { Callout, Facts, Failure, keyed } from "../common.tsx";
import type { RunSource, TabProps } from "../data/source.ts";
import { useLoaded } from "../data/use-loaded.ts";
import { LongText, Sought } from "../long-text.tsx";

// In a long history, the end is what the model acted on.
const NEWEST_SHOWN = 12;

export function InputTab({ run, source, view }: TabProps): ReactNode {
  return (
    <>
      {run.fidelity !== "exact" && (
        <Callout tone="plain" title={`This run's inputs are ${run.fidelity}.`}>
          {run.fidelityNote}
        </Callout>
      )}
      <WholeInput key={view.turn} source={source} turn={view.turn} />
    </>
  );
}

function WholeInput({ source, turn }: { source: RunSource; turn: number }): ReactNode {
  const { value: input, error } = useLoaded(useCallback(() => source.input(turn), [source, turn]));
  const [count, setCount] = useState(NEWEST_SHOWN);
  const sought = useContext(Sought);
  const shown = useRef<HTMLDivElement>(null);
  const isLoaded = input !== undefined;
  useEffect(() => {
    if (!isLoaded || !sought) return;
    const newest = [...(shown.current?.querySelectorAll("article:has(mark)") ?? [])].at(-1);
    newest?.querySelector("mark")?.scrollIntoView({ block: "nearest" });
  }, [isLoaded, sought]);
  if (!input) return <Failure error={error} />;
  const { messages, tools = [], params } = input;
  const earlier = messages.slice(0, -count);
  const found = sought ? earlier.findLast((message) => patternFor(sought).test(textOf(message))) : undefined;
  return (
    <div className="stack" ref={shown}>
      {tools.length > 0 && <Json title={counted(tools.length, "tool")} value={tools} />}
      {params && Object.keys(params).length > 0 && <Json title="Parameters" value={params} />}
      {found && <MessageCard message={found} source={source} />}
      {earlier.length > 0 && (
        <button type="button" className="card fold" onClick={() => setCount(count * 10)}>
          {counted(earlier.length, "earlier message")}
        </button>
      )}
      {keyed(messages)
        .slice(-count)
        .map(([key, message]) => (
          <MessageCard key={key} message={message} source={source} />
        ))}
      {messages.length === 0 && <p className="empty">The trace does not hold this turn's input.</p>}
    </div>
  );
}

export function ReplyTab({ view, source }: TabProps): ReactNode {
  const { reply, error, attempts, results } = view;
  return (
    <>
      {keyed(attempts?.filter((attempt) => attempt.error || attempt.notes?.length)).map(([key, attempt]) => (
        <Callout key={key} tone="warn" title={`${attempt.provider} ${attempt.model}`}>
          {[attempt.error?.message, ...(attempt.notes ?? [])].filter(Boolean).join(" ")}
        </Callout>
      ))}
      {error && <Json title={`The call failed: ${error.kind}`} value={error} isOpen />}
      {reply && <MessageCard message={{ role: "assistant", ...reply }} source={source} />}
      {keyed(results).map(([key, { name, text, isError, skipped }]) => (
        <MessageCard
          key={key}
          title={skipped ? "skipped" : "result"}
          message={{ role: "tool", toolName: name, text, isError: isError && !skipped }}
          source={source}
        />
      ))}
      {!reply && !error && <p className="empty">The trace does not hold this turn's reply.</p>}
    </>
  );
}

function MessageCard({ message, source, title }: { message: Message; source: RunSource; title?: string }): ReactNode {
  const { role, section, toolName, isError, reasoning, text, toolCalls, images } = message;
  return (
    <article className="card block">
      <header>
        <h3>{title ?? section ?? role}</h3>
        <Facts of={[toolName, isError && "error"]} />
      </header>
      {reasoning && (
        <div className="reasoning">
          <LongText text={`(reasoning) ${reasoning}`} />
        </div>
      )}
      {text && <LongText text={text} />}
      {keyed(toolCalls).map(([key, call]) => (
        <div key={key} className="call">
          <LongText text={spelledOut(call)} />
        </div>
      ))}
      {keyed(images).map(([key, { blob }]) => {
        const src = source.picture(blob);
        return src ? <img key={key} src={src} alt="Sent to the model" /> : <pre key={key}>[image not included]</pre>;
      })}
    </article>
  );
}

function spelledOut({ name, args }: ToolCall): string {
  return `${name} ${typeof args === "string" ? args : JSON.stringify(args ?? {}, null, 2)}`;
}

function Json({ title, value, isOpen }: { title: string; value: unknown; isOpen?: boolean }): ReactNode {
  return (
    <details className="card block" open={isOpen}>
      <summary>{title}</summary>
      <LongText text={JSON.stringify(value, null, 2)} />
    </details>
  );
}
