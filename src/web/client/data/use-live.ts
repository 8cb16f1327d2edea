/** The socket. It only says that something changed, so catching up after a lost connection is the same as any update. */
import { useEffect, useState } from "react";
import { HEARTBEAT_MS, type Notice, type Task } from "../../protocol.ts";
import { askWhyDisconnected, type Disconnection, socketAddress } from "./api.ts";

export type Live = {
  /** While this is present, nothing on the page is known to be current. */
  disconnection?: Disconnection;
  /** Goes up whenever what was fetched may be out of date. */
  revision: number;
  task?: Task;
  frame?: Blob;
};

const RETRY_MS = 1000;
const LONGEST_SILENCE_MS = 3 * HEARTBEAT_MS;

export function useLive(run: string | undefined): Live {
  const [live, setLive] = useState<Live>({ revision: 0 });

  useEffect(() => {
    const change = (part: Partial<Live>) => setLive((old) => ({ ...old, ...part }));
    let isWanted = true;
    let socket: WebSocket;
    let timer: number | undefined;

    function after(ms: number, action: () => void): void {
      clearTimeout(timer);
      timer = window.setTimeout(action, ms);
    }

    function receive(data: string | Blob): void {
      after(LONGEST_SILENCE_MS, reconnect);
      if (data instanceof Blob) change({ frame: data });
      else hear(JSON.parse(data));
    }

    function hear(notice: Notice): void {
      if (notice.type === "alive") return;
      const task = notice.type === "task" && { task: notice.task };
      setLive((old) => ({ ...old, ...task, disconnection: undefined, revision: old.revision + 1 }));
    }

    function connect(): void {
      socket = new WebSocket(socketAddress(run));
      socket.onmessage = ({ data }) => receive(data);
      socket.onclose = reconnect;
      after(LONGEST_SILENCE_MS, reconnect);
    }

    function hangUp(): void {
      clearTimeout(timer);
      [socket.onmessage, socket.onclose] = [null, null];
      socket.close();
    }

    async function reconnect(): Promise<void> {
      hangUp();
      const disconnection = await askWhyDisconnected();
      if (!isWanted) return;
      change({ disconnection });
      if (disconnection !== "restarted") after(RETRY_MS, connect);
    }

    connect();
    return () => {
      isWanted = false;
      hangUp();
      change({ frame: undefined });
    };
  }, [run]);

  return live;
}
