// The work of each module, its build, what it declares, and the metrics that it keeps itself.
import { useResource } from "../api/poll";
import { queryString } from "../api/request";
import type { Module, ModuleMetric, Modules, Status } from "../api/server";
import { rate, secondsBetween, sum } from "../figures";
import { formatCount, formatInstant, formatRate, plural } from "../format";
import { Badge, Card, Heading, Histogram } from "../parts/basics";
import { Loaded } from "../parts/loaded";
import type { Column } from "../parts/table";
import { linkTo } from "../route";
import { ActionButton } from "../shell/action";
import type { ViewProps } from "./index";
import { Reloads } from "./reloads";
import { WorkTable } from "./work-table";

const NAMES: Column<Module>[] = [
  {
    heading: "Module",
    cell: ({ name }) => (
      <a class="unbroken" href={linkTo("opcodes", { q: name })}>
        {name}
      </a>
    ),
  },
];

function summary({ kind, value, buckets }: ModuleMetric, perSecond: number | null): string {
  if (kind === "gauge") return formatCount(value);
  if (kind === "counter") return `${formatCount(value)} (${formatRate(perSecond)}/s)`;
  const count = sum(buckets, (bucket) => bucket.count);
  return `${plural(count, "value")}, mean ${formatRate(count ? value / count : null)}`;
}

function Metric({ metric, perSecond }: { metric: ModuleMetric; perSecond: number | null }) {
  const bars = metric.buckets.map(({ max, count }) => ({
    label: max === null ? "larger" : `≤ ${formatCount(max)}`,
    count,
  }));
  return (
    <div>
      <dt>
        <code>{metric.name}</code>
        <small>{metric.help}</small>
      </dt>
      <dd>
        {summary(metric, perSecond)}
        {bars.length > 0 && <Histogram bars={bars} />}
      </dd>
    </div>
  );
}

/** Who an action changes. */
const subjectOf = ({ node }: Status) => (node ? "Every node" : "The server");

function Build({ module, status }: { module: Module; status: Status }) {
  const { name, path, build, previous_build, loaded_unix_ms, reloads, older_builds } = module;
  if (!path) return null;
  return (
    <>
      <div>
        <dt>Build</dt>
        <dd class="links">
          <code title={`The start of the SHA-256 of ${path}`}>{build}</code>
          <ActionButton
            text="Reload"
            verb="Reload"
            title={`Reload ${name}`}
            consequence={`${subjectOf(status)} swaps in ${path} as it is now. Clients stay connected.`}
            path={`modules/reload${queryString({ name })}`}
            isDangerous={false}
          />
        </dd>
      </div>
      {previous_build && (
        <div>
          <dt>Previous build</dt>
          <dd class="links">
            <code>{previous_build}</code>
            <ActionButton
              text="Roll back"
              verb="Roll back"
              title={`Roll back ${name}`}
              consequence={`${subjectOf(status)} puts its previous build back, with that build’s settings. Clients stay connected, and no file changes.`}
              path={`modules/rollback${queryString({ name })}`}
              isDangerous={false}
            />
          </dd>
        </div>
      )}
      <div>
        <dt>Loaded</dt>
        <dd>
          {formatInstant(loaded_unix_ms)}
          {reloads > 0 && `, by reload ${formatCount(reloads)} `}
          {older_builds > 0 && (
            <Badge tone="note">{plural(older_builds, "older build")} in use</Badge>
          )}
        </dd>
      </div>
    </>
  );
}

function ModuleCard(props: {
  module: Module;
  before: Module | undefined;
  seconds: number | null;
  status: Status;
}) {
  const { name, version, opcodes, actor_types, metrics } = props.module;
  const perSecond = (metric: ModuleMetric) => {
    const before = props.before?.metrics.find((each) => each.name === metric.name);
    return rate(before?.value, metric.value, props.seconds);
  };
  const types = actor_types.map((type) => (
    <a key={type} href={linkTo("actors", { type })}>
      {type}
    </a>
  ));
  return (
    <Card title={name} note={version}>
      <dl class="pairs">
        <Build module={props.module} status={props.status} />
        <div>
          <dt>Opcodes</dt>
          <dd>{opcodes.map(({ first, last }) => `${first}–${last}`).join(", ") || "none"}</dd>
        </div>
        <div>
          <dt>Actor types</dt>
          <dd class="links">{types.length > 0 ? types : "none"}</dd>
        </div>
        {metrics.map((metric) => (
          <Metric key={metric.name} metric={metric} perSecond={perSecond(metric)} />
        ))}
      </dl>
    </Card>
  );
}

export function ModulesView({ status, query }: ViewProps) {
  const poll = useResource<Modules>("modules");
  const before = poll.previous?.modules ?? [];
  const seconds = poll.data && secondsBetween(poll.previous, poll.data);
  return (
    <>
      <Heading title="Modules">
        {poll.data?.modules.some((module) => module.name === "game") && (
          <ActionButton
            text="Reload tables"
            verb="Reload"
            title="Reload tables"
            consequence={`${subjectOf(status)} reads their files again. If any has an error, none changes.`}
            path="tables/reload"
            isDangerous={false}
          />
        )}
      </Heading>
      <Loaded poll={poll}>
        {({ modules, last_reloads }) => (
          <>
            <Reloads reloads={last_reloads} />
            <Card title="Work" note={plural(modules.length, "module")}>
              <WorkTable
                names={NAMES}
                rows={modules}
                keyOf={(module) => module.name}
                sort={query.sort}
                {...{ before, seconds }}
              />
            </Card>
            <div class="columns">
              {modules.map((module, place) => (
                <ModuleCard
                  key={module.name}
                  before={before[place]}
                  {...{ module, seconds, status }}
                />
              ))}
            </div>
          </>
        )}
      </Loaded>
    </>
  );
}
