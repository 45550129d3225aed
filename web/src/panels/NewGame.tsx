import { useLayoutEffect, useRef, useState } from "preact/hooks";

import type { Engine } from "../engine/engine";
import { lookOf } from "../games";
import { range } from "../rules/position";
import { type Seating, startOf } from "../state/choices";
import { newMatch } from "../state/match";
import { messageOf } from "../state/useAnswer";
import type { Game } from "../state/useGame";
import { Segments } from "./controls";
import { HandicapWarning } from "./Evidence";

const MOST_BYTES = 60_000;

export function NewGame({ game, engine, onClose }: { game: Game; engine: Engine; onClose: () => void }) {
  const { offer, choices, choose } = game;
  const [dialog, { colours }] = [useRef<HTMLDialogElement>(null), lookOf(offer)];
  const [text, setText] = useState("");
  const [error, setError] = useState("");
  useLayoutEffect(() => dialog.current?.showModal(), []);

  const begin = async () => {
    try {
      if (text.length > MOST_BYTES)
        throw new Error(`That is over the limit of ${MOST_BYTES / 1000} KB. Give one game.`);
      const loaded = text.trim() ? await engine.load(offer.game, text) : null;
      game.begin(newMatch(loaded?.start ?? startOf(offer, choices), choices.seating, loaded?.moves, loaded?.tags));
      dialog.current?.close();
    } catch (refusal) {
      setError(messageOf(refusal));
    }
  };
  const seatings: [Seating, string][] = [
    ["first", colours[0]],
    ["second", colours[1]],
    ["random", "Random"],
    ["people", "Two people"],
    ["bots", "Watch bots"],
  ];
  return (
    <dialog ref={dialog} class="card" aria-label="New game" onClose={onClose}>
      <h2>New game</h2>
      <Segments
        label="Play as"
        options={seatings}
        value={choices.seating}
        onChange={(seating) => choose({ seating })}
      />
      {offer.game === "go9" && (
        <>
          <Segments
            label="Handicap"
            options={range(9).map((at) => (at ? [at + 1, String(at + 1)] : [0, "None"]))}
            value={choices.handicap}
            onChange={(handicap) => choose({ handicap })}
          />
          {choices.handicap ? (
            <p class="quiet">With a handicap the komi is 0.5, and White moves first.</p>
          ) : (
            <Segments
              label="Komi"
              options={[5.5, 6.5, 7.5].map((komi) => [komi, String(komi)])}
              value={choices.komi}
              onChange={(komi) => choose({ komi })}
            />
          )}
          <HandicapWarning checkpoint={game.opponent.checkpoint} start={startOf(offer, choices)} />
        </>
      )}
      {offer.game === "chess" && (
        <>
          <label class="field">
            <span>Start from a FEN or PGN, if you like</span>
            <textarea
              rows={4}
              value={text}
              spellcheck={false}
              onInput={(event) => setText(event.currentTarget.value)}
            />
          </label>
          <input
            type="file"
            accept=".pgn,.fen,.txt"
            aria-label="PGN file"
            onChange={(event) =>
              void event.currentTarget.files?.[0]?.slice(0, MOST_BYTES).arrayBuffer().then(decode).then(setText)
            }
          />
        </>
      )}
      {error && (
        <p class="warning" role="alert">
          {error}
        </p>
      )}
      <div class="buttons">
        <button onClick={() => dialog.current?.close()}>Cancel</button>
        <button class="primary" onClick={() => void begin()}>
          Start
        </button>
      </div>
    </dialog>
  );
}

/** UTF-16 has a mark; whatever is not UTF-8 is taken for Windows-1252. */
function decode(buffer: ArrayBuffer): string {
  const marked = { 0xff: "utf-16le", 0xfe: "utf-16be" }[new Uint8Array(buffer)[0]];
  try {
    return new TextDecoder(marked ?? "utf-8", { fatal: true }).decode(buffer, { stream: true });
  } catch {
    return new TextDecoder("windows-1252").decode(buffer);
  }
}
