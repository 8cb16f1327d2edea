/** A turn's whole input, and its reply. */
import { type ReactNode, useCallback, useState } from "react";
import type { Message, ToolCall } from "../../../trace/message.ts";
import { counted } from "../../../trace/text.ts";
import type { TurnView } from "../../protocol.ts";
import { Callout, Facts, Failure, keyed, LongText } from "../common.tsx";
import type { RunSource } from "../data/source.ts";
import { useLoaded } from "../data/use-loaded.ts";

// In a long history, the end is what the model acted on.
const NEWEST_SHOWN = 12;

export function InputTab({ source, turn }: { source: RunSource; turn: number }): ReactNode {
  const { value: input, error } = useLoaded(useCallback(() => source.input(turn), [source, turn]));
  const [count, setCount] = useState(NEWEST_SHOWN);
  if (!input) return <Failure error={error} />;
  const { messages, tools = [], params } = input;
  return (
    <>
      {tools.length > 0 && <Json title={counted(tools.length, "tool")} value={tools} />}
      {params && Object.keys(params).length > 0 && <Json title="Parameters" value={params} />}
      {messages.length > count && (
        <button type="button" className="card fold" onClick={() => setCount(count * 10)}>
          {counted(messages.length - count, "earlier message")}
        </button>
      )}
      {keyed(messages)
        .slice(-count)
        .map(([key, message]) => (
          <MessageCard key={key} message={message} source={source} />
        ))}
      {messages.length === 0 && <p className="empty">The trace does not hold this turn's input.</p>}
    </>
  );
}

export function ReplyTab({ view, source }: { view: TurnView; source: RunSource }): ReactNode {
  const { reply, error, attempts, outcome } = view;
  return (
    <>
      {keyed(attempts?.filter((attempt) => attempt.error || attempt.notes?.length)).map(([key, attempt]) => (
        <Callout key={key} tone="warn" title={`${attempt.provider} ${attempt.model}`}>
          {[attempt.error?.message, ...(attempt.notes ?? [])].filter(Boolean).join(" ")}
        </Callout>
      ))}
      {error && <Json title={`The call failed: ${error.kind}`} value={error} isOpen />}
      {reply && <MessageCard message={{ role: "assistant", ...reply }} source={source} />}
      {keyed(outcome?.results).map(([key, { name, text, isError }]) => (
        <MessageCard key={key} message={{ role: "tool", toolName: name, text, isError }} source={source} />
      ))}
      {!reply && !error && <p className="empty">The trace does not hold this turn's reply.</p>}
    </>
  );
}

function MessageCard({ message, source }: { message: Message; source: RunSource }): ReactNode {
  const { role, section, toolName, isError, reasoning, text, toolCalls, images } = message;
  return (
    <article className="card block">
      <header>
        <h3>{section ?? role}</h3>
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
