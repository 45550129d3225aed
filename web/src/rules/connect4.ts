import {
  type Cells,
  type Details,
  EMPTY,
  other,
  planesOf,
  type Position,
  range,
  type Rules,
  type Side,
} from "./position";

const [HEIGHT, WIDTH] = [6, 7];
const CELLS = range(HEIGHT * WIDTH);
const FOURS = CELLS.flatMap((cell) =>
  [-1, 0, 1, null].flatMap((slant) => {
    const [down, across] = slant === null ? [0, 1] : [1, slant];
    const [lastRow, lastColumn] = [Math.floor(cell / WIDTH) + 3 * down, (cell % WIDTH) + 3 * across];
    const fits = lastRow < HEIGHT && lastColumn >= 0 && lastColumn < WIDTH;
    return fits ? [range(4).map((step) => cell + step * (down * WIDTH + across))] : [];
  }),
);

class ConnectFour implements Position {
  constructor(
    readonly cells: Cells,
    readonly side: Side,
  ) {}

  legalMoves() {
    return range(WIDTH).filter((column) => this.cells[column] === EMPTY);
  }

  after(column: number) {
    const cells = this.cells.slice();
    cells[CELLS.findIndex((cell) => cell % WIDTH === column && this.isLanding(cell))] = 1 + this.side;
    return new ConnectFour(cells, other(this.side));
  }

  result() {
    return this.winningLine().length ? -1 : this.cells.includes(EMPTY) ? null : 0;
  }

  planes() {
    const { cells, side } = this;
    const [myThreats, theirThreats] = [this.threats(1 + side), this.threats(2 - side)];
    return planesOf(cells.length, [
      (cell) => cells[cell] === 1 + side,
      (cell) => cells[cell] === 2 - side,
      (cell) => cells[cell] === EMPTY,
      (cell) => this.isLanding(cell),
      () => side === 0,
      (cell) => myThreats.has(cell),
      (cell) => theirThreats.has(cell),
      (cell) => Math.floor(cell / WIDTH) % 2 !== side,
    ]);
  }

  details(): Details {
    const full = range(WIDTH).filter((column) => this.cells[column] !== EMPTY);
    const reasons = Object.fromEntries(full.map((column) => [column + 1, "the column is full"]));
    return { winningLine: this.winningLine(), reasons };
  }

  private isLanding(cell: number) {
    return this.cells[cell] === EMPTY && this.cells[cell + WIDTH] !== EMPTY;
  }

  /** The empty cells in which one more of these stones would make four. */
  private threats(stone: number) {
    const gaps = FOURS.map((four) => four.filter((cell) => this.cells[cell] !== stone));
    return new Set(gaps.filter((gap) => gap.length === 1 && this.cells[gap[0]] === EMPTY).flat());
  }

  private winningLine() {
    return FOURS.filter((four) => four.every((cell) => this.cells[cell] === 2 - this.side)).flat();
  }
}

export const connect4: Rules = {
  height: HEIGHT,
  width: WIDTH,
  moveNames: [..."1234567"],
  symmetries: [
    { cells: CELLS, moves: range(WIDTH) },
    { cells: CELLS.map((cell) => cell + WIDTH - 1 - 2 * (cell % WIDTH)), moves: range(WIDTH).reverse() },
  ],
  start: () => new ConnectFour(new Int8Array(CELLS.length), 0),
};
