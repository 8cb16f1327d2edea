// Rules of your own: turnscope check RUN --rules examples/rules.mjs

/** @type {import("turnscope").Rule<true>} */
const editBeforeRead = {
  kind: "edit-before-read",
  severity: "fault",
  help: "The agent edited a file that it had not read",

  visit({ steps }, { report, memory }) {
    for (const { action } of steps) {
      const { name, args } = action.call;
      const path = args?.path ?? args?.file_path;
      if (typeof path !== "string") continue;
      if (!/edit|replace/i.test(name)) memory.set(path, true);
      else if (!memory.get(path))
        report({
          subject: name,
          summary: `${name} changed ${path} unread.`,
          advice: "Refuse an edit to an unread file.",
        });
    }
  },
};

/** @type {import("turnscope").Rule} */
const hugeResult = {
  kind: "huge-result",
  severity: "note",
  help: "A tool gave back more than a model can use well",

  visit({ steps }, { report }) {
    for (const { action, result = "" } of steps) {
      if (result.length > 50_000)
        report({ subject: action.call.name, summary: `${action.call.name} gave back ${result.length} characters.` });
    }
  },
};

export default [editBeforeRead, hugeResult];
