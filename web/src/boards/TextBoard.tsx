import { type BoardProps, heatLabel } from "./board";

/** For a game that has no grid: its drawing, and a button for each legal move. */
export function TextBoard(props: BoardProps) {
  return (
    <div class="board text card">
      <pre>{props.view.drawing}</pre>
      <MoveButtons {...props} moves={props.view.legal} />
    </div>
  );
}

export function MoveButtons({ view, moves, heat, mayMove, onMove }: BoardProps & { moves: string[] }) {
  if (!moves.length || view.waits?.includes(view.notation.length)) return null;
  return (
    <div class="buttons choices" role="group" aria-label="Moves to choose from">
      {moves.map((move) => (
        <button class={mayMove ? "legal" : ""} data-move={move} disabled={!mayMove} onClick={() => onMove(move)}>
          {move + heatLabel(heat, move)}
        </button>
      ))}
    </div>
  );
}
