/** Takes a snapshot of a page, frames of every origin included, with the probes' evidence of how it came about. */
import { setImmediate as nextTurn } from "node:timers/promises";
import { blame, type Evidence, editKey, noEvidence } from "../../page/evidence.ts";
import type { Refs } from "../../page/refs.ts";
import type { Box, Snapshot } from "../../page/snapshot.ts";
import { ignore, within } from "../errors.ts";
import { type Report, reportsOf } from "../probe/client.ts";
import type { Secrets } from "../secrets.ts";
import { type Capture, decode, type Harvest, newElement } from "./decode.ts";
import { captureDom, readTable } from "./dom-table.ts";
import { FRAME_PATIENCE_MS, type Target } from "./targets.ts";

/** What lasts from one capture to the next, across tabs. */
export type Memory = { refs: Refs; secrets: Secrets; passwordFields: Set<string> };

export type NodeHandle = { target: Target; backendNodeId: number };

export type Sighting = {
  snapshot: Snapshot;
  evidence: Evidence;
  /** The browser's own messages about invalid fields. */
  complaints: string[];
  masks: Box[];
  nodeOf(ref: string): NodeHandle | undefined;
  refOf(node: NodeHandle): string | undefined;
};

type Part = Capture & { target: Target; reports: Report[]; ownerId?: number };

/** Evidence takes time to gather, and is of use only to judge an action. */
export type Wanted = { withEvidence: boolean };

export async function capture(targets: Target[], memory: Memory, wanted: Wanted): Promise<Sighting> {
  const [main, ...frames] = targets;
  if (!main) throw new Error("A page has a target of its own.");
  const [metrics, top, ...others] = await Promise.all([
    main.cdp.send("Page.getLayoutMetrics"),
    captureTarget(main, wanted),
    ...frames.map((frame) => within(FRAME_PATIENCE_MS, captureTarget(frame, wanted)).catch(ignore)),
  ]);
  const { clientWidth: width, clientHeight: height } = metrics.cssLayoutViewport;
  const parts = [top, ...others.filter((part) => part !== undefined)];
  for (const part of parts) {
    part.scale = metrics.layoutViewport.clientWidth / width || 1;
    parts.find(({ target }) => target === part.target.parent)?.frames.set(part.ownerId ?? 0, part);
    learnPasswords(part, memory);
  }

  const { refs, secrets, passwordFields } = memory;
  const harvest: Harvest = { styles: [], identities: [], masks: [], passwordFields, conceal: secrets.conceal };
  const screen: Box = [0, 0, width, height];
  const root = decode(top, 0, screen, harvest) ?? newElement("html", {}, screen, 0);
  const [document] = top.dom.documents;
  const text = (index = -1) => secrets.conceal(top.dom.strings[index] ?? "");
  const pixels = (length = 0) => Math.round(length / top.scale);
  const url = text(document?.documentURL);
  refs.assign(root, url, harvest.identities);

  const focusRefs = parts.flatMap(({ key, flagged }) => [...flagged.focus.keys()].map((id) => refs.refOf(key, id)));
  const snapshot: Snapshot = {
    url,
    title: text(document?.title),
    viewport: { width, height },
    scroll: {
      x: pixels(document?.scrollOffsetX),
      y: pixels(document?.scrollOffsetY),
      height: pixels(document?.contentHeight),
    },
    root,
    styles: harvest.styles,
    focus: focusRefs.findLast(Boolean),
  };
  return {
    snapshot,
    evidence: evidenceOf(parts, memory),
    complaints: parts.flatMap(({ reports }) => reports.flatMap(({ complaints }) => complaints.map(secrets.conceal))),
    masks: harvest.masks,
    nodeOf(ref) {
      const identity = harvest.identities.find(({ element }) => element.ref === ref);
      const part = parts.find((each) => each.key === identity?.key);
      return identity && part && { target: part.target, backendNodeId: identity.id };
    },
    refOf: ({ target, backendNodeId }) => refs.refOf(target.key, backendNodeId),
  };
}

async function captureTarget(target: Target, wanted: Wanted, isRetry = false): Promise<Part> {
  // The probes report after the capture, so every change in it is one that they know of. To ask each frame takes
  // Playwright a while, so the capture is let go first.
  const [dom, reports, owner] = await Promise.all([
    captureDom(target.cdp, target.isCovered),
    nextTurn().then(() => reportsOf(target, wanted.withEvidence)),
    target.parent?.cdp.send("DOM.getFrameOwner", { frameId: target.frameId }),
  ]);
  const facts: Capture["facts"] = new Map();
  const flagged: Capture["flagged"] = { focus: new Map(), hover: new Map(), cover: new Map() };
  for (const report of reports) {
    for (const [index, property, value] of report.facts) {
      const id = report.nodeIds[index] ?? 0;
      if (property === "focus" || property === "hover" || property === "cover") flagged[property].set(id, value);
      else facts.set(id, { ...facts.get(id), [property]: value });
    }
  }
  // The order of painting is slow to get, and matters only under a cover.
  const lacksOrder = flagged.cover.size > 0 && !dom.documents[0]?.layout.paintOrders;
  target.isCovered = flagged.cover.size > 0;
  if (lacksOrder && !isRetry) return captureTarget(target, wanted, true);
  const ownerId = owner?.backendNodeId;
  const tables = dom.documents.map((document) => readTable(document, dom.strings));
  return { target, key: target.key, dom, tables, reports, facts, flagged, ownerId, scale: 1, frames: new Map() };
}

/** Done before anything is decoded, so that a password is taken out of all the text that repeats it. */
function learnPasswords({ key, tables }: Part, { secrets, passwordFields }: Memory): void {
  for (const table of tables) {
    for (const field of table.fields()) {
      const identity = `${key}:${table.idOf(field)}`;
      const { type = "", autocomplete = "" } = table.attributesOf(field);
      if (/^password$/i.test(type) || /-password\b/.test(autocomplete)) passwordFields.add(identity);
      if (passwordFields.has(identity)) secrets.learnPassword(table.valueOf(field));
    }
  }
}

function evidenceOf(parts: Part[], { refs, secrets }: Memory): Evidence {
  const evidence = noEvidence();
  for (const { key, reports } of parts) {
    for (const { marks, nodeIds, restyles, isRestyled } of reports) {
      for (const [index, aspect, cause] of marks) {
        const ref = refs.refOf(key, nodeIds[index]);
        if (ref) blame(evidence, ref, aspect, cause);
      }
      for (const { element, name, before, after, declarations } of restyles) {
        const ref = refs.refOf(key, nodeIds[element]);
        for (const property in declarations) declarations[property] = secrets.conceal(declarations[property] ?? "");
        if (ref) evidence.restyles.set(editKey(ref, name, before, after), declarations);
      }
      evidence.isRestyled ||= isRestyled;
    }
  }
  return evidence;
}
