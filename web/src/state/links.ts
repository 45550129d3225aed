/** The address holds the page, as `#go9` or `#go9/training`. A shared link adds a game: `#go9?start=...&moves=...`. */

import type { Line } from "../engine/engine";
import type { Seating } from "./choices";
import type { Match } from "./match";

export interface Route {
  game: string;
  page: string;
  shared?: { start: string; moves: string[]; seating: Seating };
}

export function readRoute(hash: string): Route {
  const [path, query] = hash.slice(1).split("?");
  const [game, page = ""] = path.split("/");
  if (!query) return { game, page };
  const given = new URLSearchParams(query);
  const seating = (["first", "second", "bots"] as const).find((one) => one === given.get("seat")) ?? "people";
  const moves = given.get("moves")?.split(" ").filter(Boolean) ?? [];
  return { game, page, shared: { start: given.get("start") ?? "start", moves, seating } };
}

export function linkTo({ game, start, moves }: Line, [firstIsBot, secondIsBot]: Match["isBot"]): string {
  const seat = firstIsBot ? (secondIsBot ? "bots" : "second") : secondIsBot ? "first" : "people";
  return new URL(`#${game}?${new URLSearchParams({ start, moves: moves.join(" "), seat })}`, location.href).href;
}
