/** Sends to one viewer without ever waiting for it, or piling up what it has not read. */

export type Outbox = (topic: string, data: string | Uint8Array) => void;

/** One message is on its way at a time. Of those behind it, only the newest of each topic is kept. */
export function createOutbox(send: (data: string | Uint8Array, onSent: () => void) => void): Outbox {
  const waiting = new Map<string, string | Uint8Array>();
  let isSending = false;

  function sendNext(): void {
    const [first] = waiting;
    isSending = first !== undefined;
    if (!first) return;
    const [topic, data] = first;
    waiting.delete(topic);
    send(data, sendNext);
  }

  return (topic, data) => {
    waiting.set(topic, data);
    if (!isSending) sendNext();
  };
}
