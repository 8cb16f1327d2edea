/** Where the viewer's data comes from: a server, or the report that it is part of. */
import type { TurnRow } from "../../../analysis/report.ts";
import type { Input } from "../../../trace/message.ts";
import type { Overview, TurnView } from "../../protocol.ts";

export type RunSource = {
  overview(): Promise<Overview>;
  /** A page of the timeline. */
  rows(first: number): Promise<TurnRow[]>;
  turn(number: number): Promise<TurnView>;
  input(number: number): Promise<Input>;
  /** The address of a stored image, if it is to be had. */
  picture(name: string | undefined): string | undefined;
};
