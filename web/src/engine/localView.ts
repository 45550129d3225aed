import { replay } from "../rules";
import type { Rules } from "../rules/position";
import type { Line, View } from "./engine";

export function localView(rules: Rules, { start, moves }: Line): View {
  const position = replay(rules, start, moves);
  const { side, cells } = position;
  const result = position.result();
  const legal = result === null ? position.legalMoves().map((move) => rules.moveNames[move]) : [];
  return { side, cells, legal, result: result && result * (side ? -1 : 1), notation: moves, ...position.details() };
}
