import { connect4 } from "./connect4";
import { go9 } from "./go";
import { othello } from "./othello";
import type { Position, Rules } from "./position";

/** The games that run wholly in the browser. */
export const RULES = new Map<string, Rules>(
  Object.entries({ connect4, othello6: othello(6), othello8: othello(8), go9 }),
);

export function replay(rules: Rules, start: string, moves: string[]): Position {
  return moves.reduce((position, name, ply) => {
    const move = rules.moveNames.indexOf(name);
    if (position.result() !== null || !position.legalMoves().includes(move)) {
      throw new Error(`Move ${ply + 1}, "${name.slice(0, 20)}", is not legal.`);
    }
    return position.after(move);
  }, rules.start(start));
}
