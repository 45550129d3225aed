/** The game in words, and as a file. */

import { lookOf } from "../games";
import { asSgf } from "../rules/sgf";
import type { Game } from "./useGame";

const SEVEN_TAGS = ["Event", "Site", "Date", "Round", "White", "Black", "Result"];

export function playerNames({ match, opponent }: Game): [string, string] {
  const { run, checkpoint } = opponent;
  const bot =
    !run || !checkpoint
      ? "Plain search"
      : run.name + (checkpoint === run.checkpoints[run.chosen] ? "" : `, ${checkpoint.name}`);
  const name = (side: 0 | 1, tag?: string) =>
    match.isBot[side] ? bot : (tag ?? (match.isBot[1 - side] ? "You" : `Player ${side + 1}`));
  return [name(0, match.tags.White), name(1, match.tags.Black)];
}

export function verdict({ offer, match, end, result }: Game): string {
  const { colours } = lookOf(offer);
  const who = result ? `${colours[result > 0 ? 0 : 1]} wins` : "Drawn";
  const how = match.resigned !== null ? "by resignation" : (end?.ending ?? (end?.score && `(${end.score})`));
  return `${who} ${how ?? ""}`.trim();
}

export function sgfOf(game: Game): string {
  const { start, moves, resigned } = game.match;
  const result = resigned !== null ? `${"WB"[resigned]}+R` : game.isOver ? game.end?.score : "";
  return asSgf(start, moves, playerNames(game), result ?? "");
}

/** Counted from White's first move of the whole game, which a FEN may lie after. */
export function firstPly({ match, offer }: Game): number {
  const [, turn, , , , number = "1"] = offer.game === "chess" ? match.start.split(" ") : [];
  return 2 * (Math.max(1, Number(number) || 1) - 1) + Number(turn === "b" || match.start.startsWith("handicap"));
}

export function pgnOf(game: Game): string {
  const { start, tags, thoughts } = game.match;
  const [[White, Black], first] = [playerNames(game), firstPly(game)];
  const Result = game.result === null ? (tags.Result ?? "*") : ["0-1", "1/2-1/2", "1-0"][game.result + 1];
  const fen = start.replace(/ play_on=\d+$/, "");
  const setUp: Record<string, string> = start === "start" ? {} : { SetUp: "1", FEN: fen };
  const unknown = Object.fromEntries(SEVEN_TAGS.map((name) => [name, name === "Date" ? "????.??.??" : "?"]));
  const header = Object.entries({ ...unknown, Event: "Plyground", ...tags, White, Black, Result, ...setUp }).map(
    ([name, text]) => `[${name} "${text.replace(/[\\"]/g, "\\$&").replace(/\s+/g, " ")}"]\n`,
  );
  const words = (game.end?.notation ?? []).map((move, ply) => {
    const isWhites = (first + ply) % 2 === 0;
    const number = `${Math.floor((first + ply) / 2) + 1}${isWhites ? "." : "..."} `;
    return (isWhites || !ply || thoughts[ply - 1]?.book ? number : "") + move + (thoughts[ply]?.book ? " {book}" : "");
  });
  return `${header.join("")}\n${[...words, Result].join(" ").replace(/(.{1,79})( |$)/g, "$1\n")}`;
}

export function download(name: string, text: string) {
  const link = Object.assign(document.createElement("a"), {
    download: name,
    href: URL.createObjectURL(new Blob([text])),
  });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 10_000);
}
