import { useEffect, useRef } from "preact/hooks";

import { linkTo } from "../state/links";
import { download, firstPly, pgnOf, sgfOf } from "../state/records";
import type { Game } from "../state/useGame";
import { Card, CopyButton } from "./controls";

export function Moves({ game }: { game: Game }) {
  const { match, ply, goTo, offer } = game;
  const [list, first, last] = [useRef<HTMLDivElement>(null), firstPly(game), match.moves.length];
  const steps = [
    { key: "Home", label: "First position", path: "M6 5v14M18 5l-9 7 9 7z", to: 0 },
    { key: "ArrowLeft", label: "Previous move", path: "M16 5l-9 7 9 7z", to: Math.max(0, ply - 1) },
    { key: "ArrowRight", label: "Next move", path: "M8 5l9 7-9 7z", to: Math.min(last, ply + 1) },
    { key: "End", label: "Last position", path: "M18 5v14M6 5l9 7-9 7z", to: last },
  ];
  useEffect(() => {
    const step = (event: KeyboardEvent) => {
      const wanted = steps.find(({ key }) => key === event.key);
      const isTaken =
        event.altKey || event.metaKey || (event.target as Element).closest(".board, input, textarea, select, dialog");
      if (!wanted || isTaken) return;
      event.preventDefault();
      goTo(wanted.to);
    };
    addEventListener("keydown", step);
    return () => removeEventListener("keydown", step);
  });
  useEffect(() => {
    const current = list.current?.querySelector<HTMLElement>("[aria-current=true]");
    list.current?.scrollTo({ top: (current?.offsetTop ?? 0) - list.current.clientHeight / 2 });
  }, [ply, game.end]);

  return (
    <Card title="Moves">
      <div class="moves" ref={list}>
        {game.end?.notation.map((move, at) => (
          <span>
            {((first + at) % 2 === 0 || at === 0) && <i>{Math.floor((first + at) / 2) + 1}.</i>}
            <button tabIndex={-1} aria-current={at + 1 === ply} onClick={() => goTo(at + 1)}>
              {move}
              {match.thoughts[at]?.book && <small>book</small>}
            </button>
          </span>
        ))}
        {last === 0 && <p class="quiet">None yet.</p>}
      </div>
      <div class="buttons steps">
        {steps.map(({ label, path, to }) => (
          <button aria-label={label} title={label} disabled={to === ply} onClick={() => goTo(to)}>
            <svg viewBox="0 0 24 24">
              <path d={path} />
            </svg>
          </button>
        ))}
      </div>
      {offer.game === "chess" && (
        <textarea
          readOnly
          aria-label="PGN"
          rows={4}
          value={pgnOf(game)}
          ref={(area) => area?.scrollTo({ top: area.scrollHeight })}
        />
      )}
      <div class="buttons small">
        <CopyButton label="Copy link" text={linkTo(offer.game, match)} />
        {offer.game === "go9" && <button onClick={() => download("game.sgf", sgfOf(game))}>Download SGF</button>}
        {offer.game === "chess" && <CopyButton label="Copy PGN" text={pgnOf(game)} />}
        {offer.game === "chess" && <button onClick={() => download("game.pgn", pgnOf(game))}>Download PGN</button>}
        {game.restore && <button onClick={game.restore}>Previous game</button>}
      </div>
    </Card>
  );
}
