import { createContext, useContext, useEffect, useRef, useState } from "react";

/** When this goes up, everything on the page is loaded again. */
export const Revision = createContext(0);

export type Loaded<T> = { value?: T; error?: unknown };

/**
 * Runs `load` when it or the revision changes, and keeps the old value meanwhile, so nothing flickers.
 * One load runs at a time and only the newest waits: a held key or a fast run costs the server little.
 */
export function useLoaded<T>(load: () => Promise<T>): Loaded<T> {
  const revision = useContext(Revision);
  const [loaded, setLoaded] = useState<Loaded<T>>({});
  const queue = useRef(Promise.resolve());

  useEffect(() => {
    let isWanted = true;
    queue.current = queue.current.then(async () => {
      if (!isWanted) return;
      await load().then(
        (value) => setLoaded({ value }),
        (error) => setLoaded(({ value }) => ({ value, error })),
      );
    });
    return () => {
      isWanted = false;
    };
  }, [load, revision]);

  return loaded;
}
