import type { Display } from "../display.ts";
import type { Session } from "../session.ts";
import type { Jobs } from "./jobs.ts";
import type { Library } from "./library.ts";

/** What effects work with. */
export type Services = { session: Session; library: Library; display: Display; jobs: Jobs; quit(): void };
