import { RULES } from "../rules";
import type { Catalogue, Engine, Line, Loaded, Question, Thought } from "./engine";
import { localView } from "./localView";

export interface Job {
  id: number;
  question: Question;
  modelUrl: string | null;
  seesCanonical: boolean;
}
export type Reply = { id: number } & ({ thought: Thought } | { error: string });

/** A Web Worker does the thinking, so the page never freezes. */
export class BrowserEngine implements Engine {
  private readonly worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  private readonly waiting = new Map<number, (reply: Reply) => void>();
  private jobs = 0;
  private failure = "";

  constructor(private readonly catalogue: Catalogue) {
    this.worker.onmessage = ({ data }: MessageEvent<Reply>) => this.waiting.get(data.id)?.(data);
    this.worker.onerror = () => {
      this.failure = "The engine could not start in this browser. Try reloading the page.";
      this.waiting.forEach((answer, id) => answer({ id, error: this.failure }));
    };
  }

  view(line: Line) {
    return Promise.resolve().then(() => localView(RULES.get(line.game)!, line));
  }

  async think(question: Question) {
    if (this.failure) throw new Error(this.failure);
    const modelUrl = question.model && new URL(`plyground-models/${question.model}.onnx`, location.href).href;
    const runs = this.catalogue.offers.flatMap((offer) => offer.runs);
    const run = runs.find(({ checkpoints }) => checkpoints.some(({ id }) => id === question.model));
    const job: Job = { id: ++this.jobs, question, modelUrl, seesCanonical: run?.seesCanonical ?? true };
    const reply = await new Promise<Reply>((answer) => {
      this.waiting.set(job.id, answer);
      this.worker.postMessage(job);
    });
    this.waiting.delete(job.id);
    if ("error" in reply) throw new Error(reply.error);
    return reply.thought;
  }

  load(): Promise<Loaded> {
    return Promise.reject(new Error("Only the server reads pasted games."));
  }
}
