/** The socket. It only says that something changed, so catching up after a lost connection is the same as any update. */
import { useEffect, useState } from "react";
import type { Notice, Task } from "../../protocol.ts";
import { socketAddress } from "./api.ts";

export type Live = {
  isLost: boolean;
  /** Goes up whenever what was fetched may be out of date. */
  revision: number;
  task?: Task;
  frame?: Blob;
};

const RETRY_MS = 1000;

export function useLive(run: string | undefined): Live {
  const [live, setLive] = useState<Live>({ isLost: false, revision: 0 });

  useEffect(() => {
    let socket: WebSocket;
    let retry: number | undefined;

    function receive(data: string | Blob): void {
      if (data instanceof Blob) {
        setLive((old) => ({ ...old, frame: data }));
        return;
      }
      const notice: Notice = JSON.parse(data);
      setLive((old) => ({
        ...old,
        isLost: false,
        revision: old.revision + 1,
        task: notice.type === "task" ? notice.task : old.task,
      }));
    }

    function connect(): void {
      socket = new WebSocket(socketAddress(run));
      socket.onmessage = ({ data }) => receive(data);
      socket.onclose = () => {
        setLive((old) => ({ ...old, isLost: true }));
        retry = window.setTimeout(connect, RETRY_MS);
      };
    }

    connect();
    return () => {
      clearTimeout(retry);
      socket.onclose = null;
      socket.close();
      setLive((old) => ({ ...old, frame: undefined }));
    };
  }, [run]);

  return live;
}
