import { createRoot } from "react-dom/client";
import { archiveSource } from "./archive.ts";
import { LiveApp } from "./live-app.tsx";
import { RunPage } from "./run-page.tsx";

const root = document.getElementById("root");
const archive = document.getElementById("archive")?.textContent;

if (root) createRoot(root).render(archive ? <RunPage source={archiveSource(JSON.parse(archive))} /> : <LiveApp />);
