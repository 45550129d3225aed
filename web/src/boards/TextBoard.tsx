import { type BoardProps, heatLabel } from "./board";

/** For a user's own game: its drawing, and a button for each legal move. */
export function TextBoard({ view, heat, mayMove, onMove }: BoardProps) {
  return (
    <div class="board text card">
      <pre>{view.drawing}</pre>
      <div class="buttons">
        {view.legal.map((move) => (
          <button class={mayMove ? "legal" : ""} data-move={move} disabled={!mayMove} onClick={() => onMove(move)}>
            {move + heatLabel(heat, move)}
          </button>
        ))}
      </div>
    </div>
  );
}
