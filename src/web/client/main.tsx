/** The viewer's entry. In a report it shows what the file holds; otherwise, whatever its server has. */
import { type ReactNode, useMemo } from "react";
import { createRoot } from "react-dom/client";
import type { Contents } from "../protocol.ts";
import { Logo } from "./common.tsx";
import { serverSource } from "./data/api.ts";
import { archiveSource } from "./data/archive.ts";
import { useLive } from "./data/use-live.ts";
import { Revision } from "./data/use-loaded.ts";
import { HomePage } from "./home/home-page.tsx";
import { useRoute } from "./route.ts";
import { RunPage } from "./run/run-page.tsx";
import { ScanView } from "./scan/scan-view.tsx";
import { DisconnectionNotice } from "./status.tsx";

function LiveApp(): ReactNode {
  const { run } = useRoute();
  const live = useLive(run);
  const source = useMemo(() => (run ? serverSource(run) : undefined), [run]);
  return (
    <Revision value={live.revision}>
      {live.disconnection && <DisconnectionNotice why={live.disconnection} />}
      {source ? <RunPage key={run} source={source} live={live} /> : <HomePage live={live} />}
    </Revision>
  );
}

function reportOf(contents: Contents): ReactNode {
  if ("run" in contents) return <RunPage source={archiveSource(contents.run)} />;
  return (
    <>
      <header className="top">
        <Logo />
      </header>
      <main className="home">
        <ScanView scan={contents.scan} />
      </main>
    </>
  );
}

const root = document.getElementById("root");
const contents = document.getElementById("contents")?.textContent;
if (root) createRoot(root).render(contents ? reportOf(JSON.parse(contents)) : <LiveApp />);
