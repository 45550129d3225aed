/** The points of the 9x9 board, and the chains and areas that stones make on it. */

import { type Cells, EMPTY, range } from "./position";

export const SIZE = 9;
export const POINTS = range(SIZE * SIZE);
export const PASS = POINTS.length;
export const VERTICES = [...POINTS.map((at) => "ABCDEFGHJ"[at % SIZE] + (SIZE - Math.floor(at / SIZE))), "pass"];
export const NEIGHBOURS = POINTS.map((at) =>
  [at - SIZE, at + SIZE, at % SIZE ? at - 1 : -1, (at + 1) % SIZE ? at + 1 : -1].filter((to) => to >= 0 && to < PASS),
);

/** Joined points that hold the same, be it stones of one colour or nothing. */
export interface Region {
  points: number[];
  border: number[];
  liberties: number[];
}

/** The region of each point. */
export function regionsOf(cells: Cells): Region[] {
  const regions = new Array<Region>(PASS);
  for (const first of POINTS) {
    if (regions[first]) continue;
    const region: Region = (regions[first] = { points: [first], border: [], liberties: [] });
    for (const point of region.points) {
      for (const next of NEIGHBOURS[point]) {
        if (cells[next] !== cells[first]) {
          if (!region.border.includes(next)) region.border.push(next);
        } else if (!regions[next]) {
          regions[next] = region;
          region.points.push(next);
        }
      }
    }
    region.liberties = region.border.filter((point) => cells[point] === EMPTY);
  }
  return regions;
}

/** Each side's stones, and the empty points that reach only those. */
export function areasOf(cells: Cells, regions: Region[]): Cells {
  return cells.map((stone, point) => {
    const { border } = regions[point];
    return stone || (border.length && border.every((at) => cells[at] === cells[border[0]]) ? cells[border[0]] : EMPTY);
  });
}

/** GTP's fixed placement. */
export function starPoints(handicap: number): number[] {
  const centre = handicap >= 5 && handicap % 2 ? ["E5"] : [];
  const outer = ["C3", "G7", "C7", "G3", "C5", "G5", "E3", "E7"].slice(0, handicap - centre.length);
  return [...outer, ...centre].map((name) => VERTICES.indexOf(name));
}
