/** The viewer's entry. In a report it shows the run that the file holds; otherwise, whatever its server has. */
import { type ReactNode, useEffect, useMemo } from "react";
import { createRoot } from "react-dom/client";
import { serverSource, stopTask } from "./data/api.ts";
import { archiveSource } from "./data/archive.ts";
import { useLive } from "./data/use-live.ts";
import { Revision } from "./data/use-loaded.ts";
import { HomePage } from "./home/home-page.tsx";
import { hrefOf, useRoute } from "./route.ts";
import { RunPage } from "./run/run-page.tsx";

function LiveApp(): ReactNode {
  const { run } = useRoute();
  const { isLost, revision, task, frame } = useLive(run);
  const source = useMemo(() => (run ? serverSource(run) : undefined), [run]);

  // The printed address names no place, so it opens on the task. The link to the list of runs ends in "#".
  useEffect(() => {
    if (task?.run && !location.href.includes("#")) location.replace(hrefOf({ run: task.run }));
  }, [task?.run]);

  // A stop that does not arrive shows as the lost connection that it is.
  const stop = () => void stopTask().catch(() => {});
  const control = task && task.run === run ? { task, frame, stop } : undefined;

  return (
    <Revision value={revision}>
      {isLost && (
        <p className="toast" role="alert">
          The connection to Turnscope is lost. Trying again…
        </p>
      )}
      {source ? <RunPage key={run} source={source} isServed control={control} /> : <HomePage task={task} />}
    </Revision>
  );
}

const root = document.getElementById("root");
const archive = document.getElementById("archive")?.textContent;

if (root) createRoot(root).render(archive ? <RunPage source={archiveSource(JSON.parse(archive))} /> : <LiveApp />);
