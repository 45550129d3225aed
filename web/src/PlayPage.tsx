import { useState } from "preact/hooks";

import type { Catalogue, Engine, Offer } from "./engine/engine";
import { lookOf } from "./games";
import { Card } from "./panels/controls";
import { Caveats, TimeMachine } from "./panels/Evidence";
import { Moves } from "./panels/Moves";
import { NewGame } from "./panels/NewGame";
import { Settings } from "./panels/Settings";
import { Table } from "./panels/Table";
import { Thinking } from "./panels/Thinking";
import type { Route } from "./state/links";
import { useGame } from "./state/useGame";

interface Props {
  engine: Engine;
  offer: Offer;
  limits: Catalogue["limits"];
  shared: Route["shared"];
}

export function PlayPage({ engine, offer, limits, shared }: Props) {
  const game = useGame(engine, offer, shared);
  const [isChoosing, setChoosing] = useState(false);
  const [{ run, checkpoint }, { rules }] = [game.opponent, lookOf(offer)];
  return (
    <main class="play">
      <Table game={game} onNewGame={() => setChoosing(true)} />
      <div class="stack">
        {run && checkpoint && run.checkpoints.length > 1 && <TimeMachine {...{ game, run, checkpoint }} />}
        <Thinking game={game} />
        <Moves game={game} />
      </div>
      <div class="stack">
        <Settings game={game} limits={limits} />
        {checkpoint && <Caveats game={game} checkpoint={checkpoint} />}
      </div>
      <div class="rules">
        {rules.length > 0 && (
          <Card title="The rules">
            {rules.map((rule) => (
              <p class="quiet">{rule}</p>
            ))}
          </Card>
        )}
      </div>
      {isChoosing && <NewGame game={game} engine={engine} onClose={() => setChoosing(false)} />}
    </main>
  );
}
