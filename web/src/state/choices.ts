/** What the player has chosen for one game. */

import type { Checkpoint, Offer, Question, Run } from "../engine/engine";

export type Seating = "first" | "second" | "random" | "people" | "bots";

export interface Choices {
  /** These three apply to new games. */
  seating: Seating;
  komi: number;
  handicap: number;
  run: string;
  checkpoint: string;
  search: Question["search"];
  simulations: number;
  seconds: number;
  temperature: number;
  book: boolean;
  heatmap: boolean;
}

export function choicesFrom(offer: Offer, kept: unknown): Choices {
  const search = offer.defaults.alphabeta ? "alphabeta" : "mcts";
  const usual: Choices = {
    seating: offer.game === "chess" ? "random" : "first",
    komi: 6.5,
    handicap: 0,
    run: offer.defaults[search] ?? "",
    checkpoint: "",
    search,
    simulations: offer.runs.length ? 100 : 800,
    seconds: 0.5,
    temperature: offer.game === "go9" ? 0.3 : 0,
    book: true,
    heatmap: false,
  };
  const fitting = Object.entries(kept ?? {}).filter(([key, value]) => typeof value === typeof usual[key as "run"]);
  return { ...usual, ...Object.fromEntries(fitting) };
}

export interface Opponent {
  run?: Run;
  checkpoint?: Checkpoint;
  search: Question["search"];
}

/** The choices, as far as today's catalogue can meet them. */
export function opponentOf(offer: Offer, choices: Choices): Opponent {
  const run = offer.runs.find(({ id }) => id === choices.run) ?? offer.runs.at(0);
  const checkpoint = run?.checkpoints.find(({ id }) => id === choices.checkpoint) ?? run?.checkpoints[run.chosen];
  return {
    run,
    checkpoint,
    search: searchesFor(offer, run).find((kind) => kind === choices.search) ?? searchesFor(offer, run).at(-1)!,
  };
}

export function searchesFor(offer: Offer, run?: Run): Question["search"][] {
  if (!run) return ["mcts"];
  if (!run.hasPolicy && offer.defaults.alphabeta) return ["alphabeta"];
  return offer.defaults.alphabeta ? ["off", "alphabeta", "mcts"] : ["off", "mcts"];
}

export function startOf(offer: Offer, { komi, handicap }: Choices): string {
  return offer.game !== "go9" ? "start" : handicap ? `handicap=${handicap}` : `komi=${komi}`;
}
