/** The address holds the page, as `#go9` or `#go9/training`. A shared link adds a game: `#go9?start=...&moves=...`. */

import { type Match, newMatch } from "./match";

export interface Route {
  game: string;
  page: string;
  shared?: Match;
}

export function readRoute(hash: string): Route {
  const [path, query] = hash.slice(1).split("?");
  const [game, page = ""] = path.split("/");
  if (!query) return { game, page };
  const given = new URLSearchParams(query);
  const seating = (["first", "second", "bots"] as const).find((one) => one === given.get("seat")) ?? "people";
  const moves = given.get("moves")?.split(" ").filter(Boolean) ?? [];
  const resigned = ([0, 1] as const).find((side) => String(side) === given.get("resigned")) ?? null;
  return { game, page, shared: { ...newMatch(given.get("start") ?? "start", seating, moves), resigned } };
}

export function linkTo(game: string, { start, moves, isBot: [firstIsBot, secondIsBot], resigned }: Match): string {
  const seat = firstIsBot ? (secondIsBot ? "bots" : "second") : secondIsBot ? "first" : "people";
  const query = new URLSearchParams({ start, moves: moves.join(" "), seat });
  if (resigned !== null) query.set("resigned", String(resigned));
  return new URL(`#${game}?${query}`, location.href).href;
}
