/** One game, and the changes that can be made to it. */

import type { Thought, View } from "../engine/engine";
import type { Side } from "../rules/position";
import type { Seating } from "./choices";

export interface Match {
  start: string;
  moves: string[];
  /** By side. */
  isBot: [boolean, boolean];
  resigned: Side | null;
  /** By ply: what the bot thought as it made that move. */
  thoughts: (Thought | null)[];
  /** By ply, for the first colour. */
  values: (number | null)[];
  /** The model that those values are from. */
  judge?: string | null;
  isPaused?: boolean;
  /** Those of a loaded PGN. */
  tags: Record<string, string>;
}

const MOST_OPTIONS_KEPT = 5;

export function newMatch(start: string, seating: Seating, moves: string[] = [], tags = {}): Match {
  const yours = seating === "random" ? Math.floor(2 * Math.random()) : Number(seating === "second");
  const isBot = (side: Side) => seating === "bots" || (seating !== "people" && side !== yours);
  return { start, moves, isBot: [isBot(0), isBot(1)], resigned: null, thoughts: [], values: [], tags };
}

export function isMatch(kept: unknown): kept is Match {
  const { start, moves, isBot, thoughts, values, tags } = (kept ?? {}) as Partial<Match>;
  return typeof start === "string" && !!tags && [moves, isBot, thoughts, values].every(Array.isArray);
}

export function upTo(match: Match, plies: number): Match {
  const [moves, thoughts] = [match.moves.slice(0, plies), match.thoughts.slice(0, plies)];
  const tags = { ...match.tags, Result: "*" };
  return { ...match, moves, thoughts, values: match.values.slice(0, plies + 1), resigned: null, tags };
}

export const valuesBy = (judge: string | null, match: Match) => (match.judge === judge ? match.values : []);

export function withValue(match: Match, judge: string | null, ply: number, value: number): Match {
  return { ...match, judge, values: Object.assign([...valuesBy(judge, match)], { [ply]: value }) };
}

/** Played at `ply`, in place of whatever followed. */
export function withMove(match: Match, ply: number, move: string, thought?: Thought): Match {
  const before = upTo(match, ply);
  const kept = thought ? { ...thought, options: thought.options.slice(0, MOST_OPTIONS_KEPT) } : null;
  return { ...before, moves: [...before.moves, move], thoughts: Object.assign(before.thoughts, { [ply]: kept }) };
}

/** Where undo leads: to before the last move that a person made, not counting waits. -1 if there is none. */
export function undoPly({ moves, isBot }: Match, { side, waits = [] }: View): number {
  const watching = isBot[0] && isBot[1];
  return moves.findLastIndex((_, ply) => !waits.includes(ply) && (watching || !isBot[(side + moves.length - ply) % 2]));
}
