// How the latest reload of each module, data and certificate went, whoever asked for it.
import type { LastReload } from "../api/server";
import { formatInstant } from "../format";
import { Badge, Card } from "../parts/basics";

const NOUNS = { module: "Module", load: "Load of", data: "The", certificate: "Certificate" };

const OUTCOMES = {
  done: ["good", "reloaded"],
  partial: ["warning", "reloaded in part"],
  failed: ["error", "failed"],
} as const;

function Reload({ reload: { kind, name, unix_ms, outcome, fault } }: { reload: LastReload }) {
  const [tone, word] = OUTCOMES[outcome];
  return (
    <div>
      <dt>{`${NOUNS[kind]} ${name}`}</dt>
      <dd>
        <Badge tone={tone}>{word}</Badge> {formatInstant(unix_ms)}
      </dd>
      {fault && <dd class="fault verbatim">{fault}</dd>}
    </div>
  );
}

export function Reloads({ reloads }: { reloads: LastReload[] }) {
  if (reloads.length === 0) return null;
  const isDone = ({ outcome }: LastReload) => Number(outcome === "done");
  return (
    <Card title="Last reloads" note="The latest of each, with failures first">
      <dl class="pairs reloads">
        {[...reloads]
          .sort((a, b) => isDone(a) - isDone(b))
          .map((reload) => (
            <Reload key={`${reload.kind} ${reload.name}`} reload={reload} />
          ))}
      </dl>
    </Card>
  );
}
