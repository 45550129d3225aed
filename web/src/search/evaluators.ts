import { env, InferenceSession, Tensor } from "onnxruntime-web/wasm";

import type { Position, Rules } from "../rules/position";
import { canonical } from "./canonical";

env.wasm.numThreads = 1; // threads need headers that static hosts do not send

/** A logit for each move of the game, and the value for the side to move. */
export type Evaluator = (position: Position) => Promise<{ logits: number[]; value: number }>;

export async function networkAt(url: string, rules: Rules, seesCanonical: boolean): Promise<Evaluator> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`The model could not be loaded (${response.status}).`);
  const session = await InferenceSession.create(await response.arrayBuffer());
  const [, count] = (session.inputMetadata[0] as InferenceSession.TensorValueMetadata).shape as number[];
  const [shape, size] = [[1, count, rules.height, rules.width], count * rules.height * rules.width];
  const symmetries = seesCanonical ? rules.symmetries : rules.symmetries.slice(0, 1); // the first changes nothing
  return async (position) => {
    const [planes, { moves }] = canonical(position.planes().slice(0, size), symmetries);
    const { logits, value } = await session.run({ planes: new Tensor(planes, shape) });
    return { logits: moves.map((turned) => logits.data[turned] as number), value: value.data[0] as number };
  };
}

/** For a game with no model: no move is favoured, and the value is the result of one random game. */
export function randomGames(rules: Rules): Evaluator {
  return (position) => {
    let sign = 1;
    while (position.result() === null) {
      const moves = position.legalMoves();
      [position, sign] = [position.after(moves[Math.floor(Math.random() * moves.length)]), -sign];
    }
    return Promise.resolve({ logits: rules.moveNames.map(() => 0), value: sign * (position.result() ?? 0) });
  };
}
