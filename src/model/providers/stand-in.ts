/** The rule-based stand-in as a provider. Its ids are `offline` and `offline:VARIANT`, and it reads an input as it is. */
import { UserError } from "../../trace/errors.ts";
import type { Input } from "../../trace/message.ts";
import { OFFLINE_VARIANTS, offlineReply } from "../offline.ts";
import type { Provider } from "./provider.ts";

const IDS = ["offline", ...OFFLINE_VARIANTS.map((variant) => `offline:${variant}`)];

export const standIn: Provider = {
  idOf(variant) {
    const id = variant ? `offline:${variant}` : "offline";
    if (IDS.includes(id)) return id;
    throw new UserError(`The offline stand-in has no variant "${variant}".`, `Use one of: ${IDS.join(", ")}.`);
  },
  readsImages: () => false,
  translate: (_, input) => ({ body: input, notes: [], restore: (reply) => reply }),
  send: async ({ id }, body) => ({ reply: offlineReply(body as Input, id.split(":")[1]) }),
  list: async () => IDS,
};
