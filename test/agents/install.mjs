/** Installs the real agents and the small model into `.installed/`. It needs `micromamba`, and about 4 GB. */
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";

const TOOLS = ["nodejs=22.22.3", "python=3.12", "uv=0.12.21", "llama.cpp=9222=cpu*"];

const NODE_PACKAGES = {
  "@ai-sdk/openai": "4.0.133",
  "@anthropic-ai/claude-code": "2.1.358",
  "@browserbasehq/stagehand": "4.4.0",
  "@google/gemini-cli": "0.72.0",
  "@modelcontextprotocol/sdk": "1.32.3",
  "@openai/codex": "0.177.3",
  "@playwright/mcp": "0.0.86",
  ai: "7.1.5",
  "opencode-ai": "1.19.5",
  zod: "4.6.7",
};

/** browser-use and LiteLLM pin their own dependencies, and so have environments of their own. */
const PYTHON_PACKAGES = {
  "browser-use": ["browser-use==0.13.14"],
  litellm: ["litellm==1.114.2"],
  frameworks: [
    ...["langchain==1.7.1", "langchain-openai==1.8.11", "langgraph==1.3.6", "openai-agents==0.28.0"],
    ...["pydantic-ai-slim[anthropic]==2.82.0", "google-genai==3.12.0", "boto3==1.45.8"],
    ...["gguf==0.19.0", "huggingface-hub==2.8.0"],
  ],
};

const MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct";

const root = join(import.meta.dirname, ".installed");
const env = { ...process.env, PATH: join(root, "tools/bin") + delimiter + process.env.PATH };
const run = (program, ...args) => execFileSync(program, args, { cwd: root, env, stdio: "inherit" });

/** Skips what an earlier run installed with the same pins. */
function install(name, pins, steps) {
  const receipt = join(root, `${name}.pins.json`);
  if (existsSync(receipt) && readFileSync(receipt, "utf8") === JSON.stringify(pins)) return;
  console.error(`Installing ${name}…`);
  try {
    steps();
  } catch (error) {
    console.error(error.code === "ENOENT" ? `This needs ${error.path} on the PATH.` : `Could not install ${name}.`);
    process.exit(2);
  }
  writeFileSync(receipt, JSON.stringify(pins));
}

mkdirSync(join(root, "node"), { recursive: true });
install("tools", TOOLS, () =>
  run("micromamba", "create", "-qy", "-p", join(root, "tools"), "-c", "conda-forge", ...TOOLS),
);
install("node", NODE_PACKAGES, () => {
  writeFileSync(join(root, "node/package.json"), JSON.stringify({ private: true, dependencies: NODE_PACKAGES }));
  run("npm", "install", "--prefix", "node", "--no-audit", "--no-fund");
});
for (const [name, packages] of Object.entries(PYTHON_PACKAGES)) {
  install(name, packages, () => {
    run("uv", "venv", "-q", "--clear", "--python", "tools/bin/python", name);
    run("uv", "pip", "install", "-q", "--python", `${name}/bin/python`, ...packages);
  });
}
install("model", MODEL, () => run(join(root, "frameworks/bin/python"), "../to_gguf.py", MODEL, "model.gguf"));
