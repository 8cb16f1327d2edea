// node fixed.mjs PROMPT_FILE
import { work } from "./agent.mjs";

console.log(await work(process.argv[2], (result) => JSON.stringify(result, null, 2)));
