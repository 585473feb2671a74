// The latest errors in Lua that nothing caught, each with its traceback.
import { useResource } from "../api/poll";
import type { LuaError, LuaErrors } from "../api/server";
import { formatClock, formatSeconds, plural } from "../format";
import { Card, Heading } from "../parts/basics";
import { ActorLink } from "../parts/links";
import { Loaded } from "../parts/loaded";

function ErrorCard({ error, nowMs }: { error: LuaError; nowMs: number }) {
  const { core, unix_ms, count, module, actor, actor_type, traceback } = error;
  const [message, ...calls] = traceback.split("\n");
  const ago = formatSeconds(Math.max(0, nowMs - unix_ms) / 1000);
  return (
    <Card
      title={`${module}, on core ${core}`}
      note={`${count === 1 ? "Once," : `${plural(count, "time")}, last`} at ${formatClock(unix_ms / 1000)}, ${ago} ago`}
    >
      <div class="traceback">
        <pre>
          <strong>{message}</strong>
          {calls.map((call) => `\n${call}`)}
        </pre>
        {actor !== null && (
          <p>
            In <ActorLink id={actor} type={actor_type} />
          </p>
        )}
      </div>
    </Card>
  );
}

export function LuaErrorsView() {
  const poll = useResource<LuaErrors>("lua-errors");
  return (
    <>
      <Heading
        title="Lua errors"
        note="The latest that differ on each core. Each ended its own message alone."
      />
      <Loaded poll={poll}>
        {({ errors, started_unix_ms, uptime_ms }) => {
          const cards = errors.map((error) => (
            <ErrorCard
              key={`${error.core} ${error.module} ${error.traceback}`}
              error={error}
              nowMs={started_unix_ms + uptime_ms}
            />
          ));
          return cards.length > 0 ? cards : <p class="card empty">No Lua errors to show.</p>;
        }}
      </Loaded>
    </>
  );
}
