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
  squareSymmetries,
} from "./position";

/** For each square, the squares in each direction from it, the nearest first. */
type Rays = number[][][];

class Othello implements Position {
  private playable?: number[];

  constructor(
    readonly cells: Cells,
    readonly side: Side,
    private readonly rays: Rays,
    private readonly names: string[],
  ) {}

  legalMoves() {
    return this.squares().length ? this.squares() : [this.cells.length];
  }

  after(move: number) {
    const cells = this.cells.slice();
    if (move < cells.length) for (const square of [move, ...this.flips(move)]) cells[square] = 1 + this.side;
    return new Othello(cells, other(this.side), this.rays, this.names);
  }

  result() {
    if (this.squares().length || this.after(this.cells.length).squares().length) return null;
    return Math.sign(this.discs(this.side) - this.discs(other(this.side)));
  }

  planes() {
    const { cells, side } = this;
    return planesOf(cells.length, [
      (cell) => cells[cell] === 1 + side,
      (cell) => cells[cell] === 2 - side,
      (cell) => cells[cell] === EMPTY,
      (cell) => this.squares().includes(cell),
    ]);
  }

  details(): Details {
    const refused = range(this.cells.length).filter((square) => !this.squares().includes(square));
    const reason = (square: number) => (this.cells[square] ? "the square has a disc" : "it would turn no disc over");
    return {
      tallies: [`Discs: ${this.discs(0)}`, `Discs: ${this.discs(1)}`],
      score: `${this.discs(0)} to ${this.discs(1)}`,
      reasons: Object.fromEntries(refused.map((square) => [this.names[square], reason(square)])),
    };
  }

  private discs(side: Side) {
    return this.cells.filter((cell) => cell === 1 + side).length;
  }

  private squares() {
    const { cells } = this;
    return (this.playable ??= range(cells.length).filter((at) => cells[at] === EMPTY && this.flips(at).length));
  }

  private flips(square: number) {
    const flips = [];
    for (const ray of this.rays[square]) {
      let end = 0;
      while (end < ray.length && this.cells[ray[end]] === 2 - this.side) end++;
      if (end > 0 && end < ray.length && this.cells[ray[end]] === 1 + this.side) flips.push(...ray.slice(0, end));
    }
    return flips;
  }
}

export function othello(size: number): Rules {
  const squares = range(size * size);
  const ray = (square: number, direction: number) =>
    range(size)
      .slice(1)
      .map((steps) => [
        Math.floor(square / size) + steps * (Math.floor(direction / 3) - 1),
        (square % size) + steps * ((direction % 3) - 1),
      ])
      .filter((place) => place.every((coordinate) => coordinate >= 0 && coordinate < size))
      .map(([row, column]) => row * size + column);
  const rays = squares.map((square) => [0, 1, 2, 3, 5, 6, 7, 8].map((direction) => ray(square, direction)));
  const moveNames = [...squares.map((square) => "abcdefgh"[square % size] + (Math.floor(square / size) + 1)), "pass"];
  const cells = new Int8Array(size * size);
  cells.set([2, 1], (size / 2 - 1) * (size + 1));
  cells.set([1, 2], (size / 2) * (size + 1) - 1);
  const start = () => new Othello(cells, 0, rays, moveNames);
  return { height: size, width: size, moveNames, symmetries: squareSymmetries(size), start };
}
