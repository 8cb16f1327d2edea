// node broken.mjs PROMPT_FILE
import { work } from "./agent.mjs";

// The fault: an object in a template becomes "[object Object]".
console.log(await work(process.argv[2], (result) => `${result}`));
