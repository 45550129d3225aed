import { isMatch, type Match } from "./match";
import { recall, useKept } from "./storage";

/** The game in hand, and the one that a link, a new game or another line of play last took the place of. */
export function useMatch(game: string, shared: Match | undefined, fresh: () => Match) {
  const [previous, setPrevious] = useKept(
    `${game}:previous`,
    (kept) => [shared && recall(`${game}:match`), kept].filter(isMatch).find((one) => one.moves.length) ?? null,
  );
  const [match, setMatch] = useKept(`${game}:match`, (kept) => shared ?? (isMatch(kept) ? kept : fresh()));
  const setAside = (old: Match) => old.moves.length > 0 && setPrevious(old);
  return { match, setMatch, previous, setAside };
}
