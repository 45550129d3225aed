/** A game in progress: it keeps the views fresh, makes the bot's moves, and asks the network about each position. */

import { useLayoutEffect, useRef, useState } from "preact/hooks";

import type { Engine, Offer, Thought, View } from "../engine/engine";
import { other, range, type Side } from "../rules/position";
import { type Choices, choicesFrom, opponentOf, startOf } from "./choices";
import { type Match, newMatch, undoPly, upTo, valuesBy, withMove, withValue } from "./match";
import { useKept } from "./storage";
import { useAnswer } from "./useAnswer";
import { useMatch } from "./useMatch";

/** Between two bots a move takes at least this long, so that it can be followed by eye. */
const WATCHING_MILLISECONDS = 400;

export type Game = ReturnType<typeof useGame>;

export function useGame(engine: Engine, offer: Offer, shared?: Match) {
  const { game } = offer;
  const [choices, setChoices] = useKept(`${game}:choices`, (kept) => choicesFrom(offer, kept));
  const { match, setMatch, previous, setAside } = useMatch(game, shared, () =>
    newMatch(startOf(offer, choices), choices.seating),
  );
  const [cursor, setCursor] = useState(Infinity);
  const [attempt, setAttempt] = useState(0);

  const { start, moves, isBot, resigned, isPaused } = match;
  const [opponent, ply, isWatching] = [
    opponentOf(offer, choices),
    Math.min(cursor, moves.length),
    isBot[0] && isBot[1],
  ];
  const lineTo = (plies: number) => ({ game, start, moves: moves.slice(0, plies) });
  const model = opponent.checkpoint?.id ?? null;

  const end = useAnswer([lineTo(Infinity), attempt], () => engine.view(lineTo(Infinity)));
  const earlier = useAnswer(ply < moves.length ? [lineTo(ply), attempt] : null, () => engine.view(lineTo(ply)));
  const shown = ply < moves.length ? earlier : end;
  const onBoard = useRef<View | undefined>(undefined);
  onBoard.current = shown.fresh ?? onBoard.current;
  const isOver = resigned !== null || (end.fresh?.result ?? null) !== null;
  const forFirst = (value: number, at: number) => ((end.fresh!.side + moves.length - at) % 2 ? -value : value);

  // The opponent is compiled while the person looks at the board, and not once they have moved.
  const engineNeeded = { game, model, search: opponent.search };
  const mayCompile = !!engine.compile && !!end.latest;
  const compiled = useAnswer(mayCompile ? engineNeeded : null, () => engine.compile!(engineNeeded));

  const mustWait = (at: number) => !!end.fresh?.waits?.includes(at);
  const isWaiting = !isOver && mustWait(moves.length);
  useLayoutEffect(() => {
    if (isWaiting) setMatch((now) => withMove(now, moves.length, end.fresh!.legal[0]));
  }, [isWaiting, end.fresh]);

  const isBotsTurn = !!end.fresh && !isOver && !isWaiting && isBot[end.fresh.side] && !isPaused;
  const { simulations, seconds, temperature, book } = choices;
  const bot = useAnswer(
    isBotsTurn ? [lineTo(Infinity), attempt] : null,
    async () => {
      const pause = new Promise((resume) => setTimeout(resume, isWatching ? WATCHING_MILLISECONDS : 0));
      const settings = { model, search: opponent.search, simulations, seconds, temperature, book };
      return (await Promise.all([engine.think({ ...lineTo(Infinity), ...settings }), pause]))[0];
    },
    (thought) =>
      setMatch((now) => {
        const judged =
          thought.value === null ? now : withValue(now, model, moves.length, forFirst(thought.value, moves.length));
        return withMove(judged, moves.length, thought.move, thought);
      }),
  );

  const glance = (at: number): Promise<Thought> => engine.think({ ...lineTo(at), model, search: "off" });
  const hasHeat = choices.heatmap && opponent.run?.hasPolicy && shown.fresh?.legal.length;
  const heat = useAnswer(hasHeat ? [lineTo(ply), model, attempt] : null, () => glance(ply));
  const open = moves.length + Number(end.fresh?.result === null && !isBotsTurn);
  const values = valuesBy(model, match);
  const unjudged = end.fresh && model ? range(open).find((at) => (values[at] ?? null) === null) : undefined;
  useAnswer(
    unjudged === undefined ? null : [lineTo(unjudged), model],
    () => glance(unjudged!),
    ({ value }) => setMatch((now) => withValue(now, model, unjudged!, forFirst(value ?? 0, unjudged!))),
  );

  const change = (next: Match, pauses = false) => {
    setMatch({ ...next, isPaused: pauses });
    setCursor(Infinity);
  };
  const replace = (next: Match) => {
    if (!end.error) setAside(match);
    change(next);
  };
  const backTo = end.fresh ? undoPly(match, end.fresh) : -1;
  const person: Side | undefined = isBot[0] === isBot[1] ? end.fresh?.side : isBot[0] ? 1 : 0;
  return {
    offer,
    choices,
    opponent,
    match,
    ply,
    values,
    shown: onBoard.current,
    end: end.latest,
    heat: heat.fresh?.options,
    error: end.error ?? earlier.error ?? bot.error ?? heat.error,
    isThinking: isBotsTurn && !bot.error,
    isCompiling: mayCompile && !compiled.fresh && !compiled.error,
    isWatching,
    isPaused,
    isOver,
    /** 1, 0 or -1 for the first colour, once it is over. */
    result: resigned === null ? (end.latest?.result ?? null) : other(resigned) ? -1 : 1,
    mayMove:
      !!shown.fresh?.legal.length &&
      !mustWait(ply) &&
      !isBot[shown.fresh.side] &&
      (resigned === null || ply < moves.length),
    choose: (changes: Partial<Choices>) => setChoices((now) => ({ ...now, ...changes })),
    play: (move: string) => (ply < moves.length ? replace : change)(withMove(match, ply, move)),
    goTo: (at: number) => setCursor(at >= moves.length ? Infinity : Math.max(0, at)),
    begin: replace,
    restore: previous ? () => replace(previous) : undefined,
    setPaused: (pauses: boolean) => setMatch((now) => ({ ...now, isPaused: pauses })),
    retry: () => setAttempt(attempt + 1),
    undo:
      resigned !== null
        ? () => change({ ...match, resigned: null })
        : backTo < 0
          ? undefined
          : () => change(upTo(match, backTo), isWatching),
    resign: isOver || isWatching || person === undefined ? undefined : () => change({ ...match, resigned: person }),
  };
}
