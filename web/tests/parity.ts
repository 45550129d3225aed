/** What TypeScript makes of the games that tests/test_web_parity.py hands it. */

import { RULES } from "../src/rules";
import type { Position } from "../src/rules/position";
import { networkAt } from "../src/search/evaluators";
import { search } from "../src/search/tree";

interface Game {
  start: string;
  moves: number[];
}

/** The sum of each word times an odd weight of its own, in 32 bits. */
const checksum = (words: Iterable<number>) => {
  let [sum, weight] = [0, 1];
  for (const word of words) [sum, weight] = [(sum + Math.imul(word, weight)) >>> 0, Math.imul(weight, 69069)];
  return sum;
};

function positionsOf(name: string, { start, moves }: Game): Position[] {
  const positions = [RULES.get(name)!.start(start)];
  for (const move of moves) positions.push(positions.at(-1)!.after(move));
  return positions;
}

function describe(name: string, games: Game[]) {
  return games.map((game) => {
    const positions = positionsOf(name, game);
    const [end, before] = [positions.at(-1)!, positions.slice(0, -1)];
    return {
      legal: before.map((position) => (position.result() === null ? checksum(position.legalMoves()) : null)),
      planes: before.map((position) => checksum(new Uint32Array(position.planes().buffer))),
      result: end.result(),
      score: end.details().score,
    };
  });
}

async function think(name: string, model: string, games: Game[], simulations: number, seesCanonical: boolean) {
  const evaluate = await networkAt(model, RULES.get(name)!, seesCanonical);
  const results = [];
  for (const game of games) results.push(await search(positionsOf(name, game).at(-1)!, evaluate, simulations));
  return results;
}

Object.assign(window, { describe, think });
