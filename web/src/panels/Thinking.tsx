/** What the engine makes of the game: a graph of its value, and the moves that it weighed. */

import { lookOf, percent } from "../games";
import { range } from "../rules/position";
import type { Game } from "../state/useGame";
import { Card } from "./controls";

const FEWEST_PLIES_SHOWN = 20;

export function Thinking({ game }: { game: Game }) {
  const { match, ply } = game;
  const at = match.thoughts.findLastIndex((thought, index) => thought && index < ply);
  const thought = match.thoughts[at];
  const visits = thought?.options[0].visits !== undefined;
  const source = thought?.book ? "from the book" : visits ? "by visits" : thought?.depth ? "" : "by the policy";
  return (
    <Card title="What it thinks">
      <ValueGraph game={game} />
      {thought ? (
        <table class="options">
          <caption>
            It chose {game.end?.notation[at]}
            {thought.depth
              ? ` at depth ${thought.depth}, after ${thought.nodes?.toLocaleString("en")} nodes`
              : `. Top moves ${source}:`}
          </caption>
          <tbody>
            {thought.options.slice(0, thought.depth ? 0 : 5).map(({ label, share, visits }) => (
              <tr>
                <th scope="row">{label}</th>
                <td class="bar">
                  <span style={{ width: percent(share) }} />
                </td>
                <td>{visits === undefined ? percent(share) : `${visits} visit${visits === 1 ? "" : "s"}`}</td>
              </tr>
            ))}
          </tbody>
        </table>
      ) : (
        <p class="quiet">The bot's top moves appear once it has moved.</p>
      )}
    </Card>
  );
}

function ValueGraph({ game }: { game: Game }) {
  const { match, ply, end, goTo } = game;
  const [first] = lookOf(game.offer).colours;
  const width = Math.max(FEWEST_PLIES_SHOWN, match.moves.length);
  const valueAt = (at: number) => (at === match.moves.length ? end?.result : null) ?? game.values[at] ?? null;
  const known = range(match.moves.length + 1).filter((at) => valueAt(at) !== null);
  const line = known.map((at) => `${at} ${-valueAt(at)!}`).join("L");
  const now = valueAt(known.findLast((at) => at <= ply) ?? 0);
  const jump = (event: MouseEvent) => {
    const box = (event.currentTarget as Element).getBoundingClientRect();
    goTo(Math.round((width * (event.clientX - box.left)) / box.width));
  };
  return (
    <figure class="graph">
      <figcaption>
        <span>{first}'s expected score</span>
        <b>{now === null ? "not judged" : percent((1 + now) / 2)}</b>
      </figcaption>
      <svg
        viewBox={`0 -1.05 ${width} 2.1`}
        preserveAspectRatio="none"
        role="img"
        aria-label="Value graph"
        onClick={jump}
      >
        <path class="level" d={`M0 0H${width}M${ply} -2V2`} />
        {line && <path class="area" d={`M${known[0]} 0L${line}V0z`} />}
        {line && <path class="line" d={`M${line}`} />}
      </svg>
    </figure>
  );
}
