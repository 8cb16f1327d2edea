/** The kinds of line in a Claude Code session. `stream-json` output has the same ones, with some names in snake case. */
import * as z from "zod";
import { readTools, readUsage } from "../../../wire/content.ts";
import * as maybe from "../../shared/maybe.ts";
import { textOf } from "../../shared/messages.ts";

export const Line = z.object({
  type: z.string(),
  subtype: maybe.string,
  uuid: maybe.string,
  parentUuid: maybe.string,
  logicalParentUuid: maybe.string,
  isSidechain: maybe.boolean,
  agentId: maybe.string,
  parent_tool_use_id: maybe.string,
});
export type Line = z.infer<typeof Line>;

export const Body = z.looseObject({ id: maybe.string, content: z.union([z.string(), z.array(z.unknown())]) });

export const Answered = z.object({
  message: Body,
  timestamp: maybe.time,
  requestId: maybe.string,
  costUSD: maybe.number,
  isApiErrorMessage: maybe.boolean,
});
export type Answered = z.infer<typeof Answered>;

export const Told = z.object({ message: Body, isMeta: maybe.boolean, isCompactSummary: maybe.boolean });
export type Told = z.infer<typeof Told>;

export const Attached = z.object({
  attachment: maybe.object({
    type: maybe.string,
    systemPrompt: maybe.list(z.string()),
    tools: maybe.list(z.looseObject({})).transform((all) => readTools(all.map((tool) => tool.schema ?? tool))),
    prompt: maybe.anything,
  }),
  /** The words that the model got for it. */
  rendered: maybe.list(z.object({ content: maybe.via(textOf) })),
});
export type Attached = z.infer<typeof Attached>;

/** Which lines outlive a compaction, and the line that they then follow. */
export const Compacted = z.object({
  compactMetadata: maybe.object({
    preservedMessages: maybe.object({ anchorUuid: maybe.string, uuids: maybe.list(z.string()) }),
    preservedSegment: maybe.object({ anchorUuid: maybe.string, headUuid: maybe.text, tailUuid: maybe.text }),
  }),
  compact_metadata: maybe.object({
    preserved_messages: maybe.object({ anchor_uuid: maybe.string, uuids: maybe.list(z.string()) }),
  }),
});
export type Compacted = z.infer<typeof Compacted>;

export const Cleared = z.object({ microcompactMetadata: maybe.object({ compactedToolIds: maybe.items }) });

/** Some versions echo a sub-agent's calls and results in its parent's session. */
export const Echo = z.object({
  data: z.object({
    message: z.object({
      timestamp: maybe.time,
      message: z.object({ id: maybe.string, model: maybe.string, usage: maybe.via(readUsage), content: maybe.items }),
    }),
  }),
});

const ModelCounts = z.object({
  inputTokens: maybe.number,
  outputTokens: maybe.number,
  cacheReadInputTokens: maybe.number,
  cacheCreationInputTokens: maybe.number,
  costUSD: maybe.number,
});
export type ModelCounts = z.infer<typeof ModelCounts>;

const ByModel = maybe.record.transform((models): unknown => Object.values(models)).pipe(maybe.list(ModelCounts));

/** The last line of `stream-json` output. */
export const Result = z.object({
  subtype: maybe.text,
  is_error: maybe.boolean,
  result: maybe.string,
  modelUsage: ByModel,
  model_usage_since_last_result: ByModel,
});
export type Result = z.infer<typeof Result>;
