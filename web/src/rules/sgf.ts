import { readSetup } from "./go";
import { PASS, SIZE, starPoints, VERTICES } from "./goBoard";

const value = (text: string) => `[${text.replace(/[\\\]]/g, "\\$&")}]`;
const point = (at: number) => value(at === PASS ? "" : "abcdefghi"[at % SIZE] + "abcdefghi"[Math.floor(at / SIZE)]);

/** `result` is such as B+3.5 or W+R, and empty while the game goes on. */
export function asSgf(start: string, moves: string[], names: [string, string], result: string): string {
  const { handicap, komi } = readSetup(start);
  const stones = handicap ? `HA[${handicap}]AB${starPoints(handicap).map(point).join("")}PL[W]` : "";
  const players = `PB${value(names[0])}PW${value(names[1])}${result && `RE${value(result)}`}`;
  const nodes = moves.map((move, ply) => `;${"BW"[(ply + Number(handicap > 0)) % 2]}${point(VERTICES.indexOf(move))}`);
  return `(;FF[4]GM[1]CA[UTF-8]AP[Plyground]SZ[${SIZE}]RU[Chinese]KM[${komi}]${players}${stones}\n${nodes.join("")})\n`;
}
