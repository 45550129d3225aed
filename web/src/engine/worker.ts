import { replay, RULES } from "../rules";
import { type Evaluator, networkAt, randomGames } from "../search/evaluators";
import { pick, search } from "../search/tree";
import type { Job, Reply } from "./browser";
import type { Thought } from "./engine";

const networks = new Map<string, Evaluator>();
let queue = Promise.resolve();

/** One job at a time, since the runtime cannot run two. */
onmessage = ({ data: job }: MessageEvent<Job>) => {
  queue = queue
    .then(() => think(job))
    .then(
      (thought): Reply => ({ id: job.id, thought }),
      (error): Reply => ({ id: job.id, error: error instanceof Error ? error.message : String(error) }),
    )
    .then((reply) => postMessage(reply));
};

async function think({ question, modelUrl, seesCanonical }: Job): Promise<Thought> {
  const rules = RULES.get(question.game)!;
  if (modelUrl && !networks.has(modelUrl)) networks.set(modelUrl, await networkAt(modelUrl, rules, seesCanonical));
  const simulations = question.search === "off" ? 0 : (question.simulations ?? 100);
  const position = replay(rules, question.start, question.moves);
  const { options, best, value } = await search(
    position,
    networks.get(modelUrl ?? "") ?? randomGames(rules),
    simulations,
  );
  const weights = options.map((option) => (simulations ? option.visits : option.prior));
  const total = weights.reduce((sum, weight) => sum + weight);
  const named = options.map(({ move, visits }, index) => {
    const name = rules.moveNames[move];
    return { move: name, label: name, share: weights[index] / total, visits: simulations ? visits : undefined };
  });
  const { move } = named[question.temperature ? pick(weights, question.temperature) : best];
  return { move, value, options: named.filter(({ share }) => share).sort((one, rival) => rival.share - one.share) };
}
