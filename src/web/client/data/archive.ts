/** Unpacks the run that a report carries, only as far as the reader goes. */
import { applyDelta } from "../../../trace/delta.ts";
import type { Delta } from "../../../trace/events.ts";
import type { Input, Message } from "../../../trace/message.ts";
import { type Archive, type History, ROWS_PER_PAGE, type TurnView } from "../../protocol.ts";
import type { RunSource } from "./source.ts";

export function archiveSource(archive: Archive): RunSource {
  const viewAt = unchain<TurnView>(archive.views);
  const historyAt = unchain<History>(archive.histories);
  const settingsAt = unchain<Omit<Input, "messages">>(archive.settings);

  function messagesOf(number: number): Message[] {
    const lineage = [historyAt(number)];
    for (const { base } of lineage) if (base) lineage.push(historyAt(base));
    return lineage.reduceRight<Message[]>(
      (earlier, { parts }) =>
        parts.flatMap((part) => (Array.isArray(part) ? earlier.slice(part[0], part[0] + part[1]) : part)),
      [],
    );
  }

  const pictures = new Map(Object.entries(archive.pictures));
  return {
    overview: async () => archive.overview,
    rows: async (first) => archive.rows.slice(first - 1, first - 1 + ROWS_PER_PAGE),
    turn: async (number) => viewAt(number),
    input: async (number) => ({ messages: messagesOf(number), ...settingsAt(number) }),
    picture: (name) => pictures.get(name ?? ""),
  };
}

/** Gives the value of a link in the chain, counted from 1. */
function unchain<T>(deltas: Delta[]): (number: number) => T {
  const texts = [""];
  return (number) => {
    for (const delta of deltas.slice(texts.length - 1, number)) texts.push(applyDelta(texts.at(-1) ?? "", delta));
    return JSON.parse(texts[number] ?? "");
  };
}
