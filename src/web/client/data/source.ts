/** Where the viewer's data comes from: a server, or the report that it is part of. */
import type { CostProfile } from "../../../analysis/cost/profile.ts";
import type { TurnDiff } from "../../../analysis/diff/turn-diff.ts";
import type { Match } from "../../../runs/search.ts";
import type { Input } from "../../../trace/message.ts";
import type { Overview, Row, TurnView } from "../../protocol.ts";

export type RunSource = {
  /** Other runs can be opened too. */
  isServed: boolean;
  overview(): Promise<Overview>;
  /** A page of the timeline. */
  rows(first: number): Promise<Row[]>;
  turn(number: number): Promise<TurnView>;
  input(number: number): Promise<Input>;
  diff(from: number, to: number, masked?: boolean): Promise<TurnDiff>;
  /** In the order of the turns. */
  search(text: string): Promise<Match[]>;
  cost(): Promise<CostProfile>;
  /** The address of a stored image, if it is to be had. */
  picture(name: string | undefined): string | undefined;
};

/** What each tab of a turn is given. */
export type TabProps = { run: Overview; source: RunSource; view: TurnView };
