// The list of zones, and the page of one: its map, a legend and its units.
import { useRef } from "preact/hooks";
import type { MapUnit, Zone, ZoneLevel, ZoneMap, Zones } from "../api/listings";
import { usePoll, useResource } from "../api/poll";
import { get } from "../api/request";
import { groupBy } from "../figures";
import { formatCount, formatShown, plural } from "../format";
import { Card, Figures, Heading, nodeFigure } from "../parts/basics";
import { LimitFilter, NodeFilter } from "../parts/filters";
import { ActorLink } from "../parts/links";
import { Loaded } from "../parts/loaded";
import { type Column, Table } from "../parts/table";
import { linkTo, setQuery } from "../route";
import type { ViewProps } from "./index";
import { describeUnit, isAsleep, unitColour, ZonePicture } from "./zone-map";

const UNITS_LISTED = 200;

const nameOf = (zone: Zone) => zone.display_name ?? zone.name ?? `zone ${zone.id}`;

const FIGURES: [string, (zone: Zone) => string][] = [
  ["Players", (zone) => formatCount(zone.players)],
  ["Monsters", (zone) => formatCount(zone.monsters)],
  ["Awake", (zone) => formatCount(zone.awake)],
  ["Asleep", (zone) => formatCount(zone.monsters - zone.awake)],
  ["Width", (zone) => formatCount(2 * zone.half_size)],
  ["Core", (zone) => String(zone.core)],
];

const ZONE_COLUMNS: Column<Zone>[] = [
  { heading: "Zone", cell: (zone) => <a href={linkTo(`zones/${zone.id}`)}>{nameOf(zone)}</a> },
  ...FIGURES.map(([heading, cell]) => ({
    heading,
    cell,
    isNumber: true,
    isMinor: ["Asleep", "Width"].includes(heading),
  })),
];

export function ZonesView({ status, query }: ViewProps) {
  const poll = useResource<Zones>("zones", { node: query.node, limit: query.limit });
  return (
    <>
      <Heading title="Zones" note="Open one for its live map.">
        <NodeFilter query={query} status={status} />
        <LimitFilter query={query} />
      </Heading>
      <Loaded poll={poll}>
        {({ zones, total }) => (
          <Card
            title={status.node ? "The node’s zones" : "All zones"}
            note={formatShown(zones.length, total, "zone")}
          >
            <Table
              columns={ZONE_COLUMNS}
              rows={zones}
              keyOf={({ id }) => id}
              empty="There are no zones. They come from the module “game”."
            />
          </Card>
        )}
      </Loaded>
    </>
  );
}

function UnitSwatch({ unit }: { unit: MapUnit }) {
  const shape = unit.kind === "player" ? "diamond" : isAsleep(unit) ? "ring" : "dot";
  return <span class={`swatch ${shape}`} style={{ color: `var(${unitColour(unit)})` }} />;
}

/** An entry keeps its place once it has been seen, even with no unit, and new ones go last. */
function Legend({ units, only }: { units: MapUnit[]; only: string | undefined }) {
  const seen = useRef(new Map<string, MapUnit>()).current;
  const groups = new Map(
    groupBy(units, describeUnit).map((group) => [describeUnit(group[0]), group]),
  );
  for (const [name, [unit]] of [...groups].sort(([a], [b]) => a.localeCompare(b))) {
    if (!seen.has(name)) seen.set(name, unit);
  }
  const chip = (name: string | undefined) => ({
    class: "chip",
    "aria-pressed": name === only,
    onClick: () => setQuery({ only: name }),
  });
  return (
    <div class="legend states">
      <button type="button" {...chip(undefined)}>
        all <strong>{formatCount(units.length)}</strong>
      </button>
      {[...seen].map(([name, unit]) => (
        <button key={name} type="button" {...chip(name)}>
          <UnitSwatch unit={unit} />
          {name} <strong>{formatCount(groups.get(name)?.length ?? 0)}</strong>
        </button>
      ))}
    </div>
  );
}

const UNIT_COLUMNS: Column<MapUnit>[] = [
  { heading: "Unit", cell: (unit) => <ActorLink id={unit.id} type={unit.kind} /> },
  { heading: "State", cell: (unit) => (unit.kind === "player" ? unit.state : describeUnit(unit)) },
  { heading: "x", isNumber: true, cell: (unit) => unit.x.toFixed(1) },
  { heading: "y", isNumber: true, cell: (unit) => unit.y.toFixed(1) },
];

const pathColumn = (chosen: string | undefined): Column<MapUnit> => ({
  heading: "Path",
  cell: ({ id }) => (
    <button
      type="button"
      class="chip"
      aria-pressed={id === chosen}
      aria-label={`Show the path of ${id}`}
      onClick={() => setQuery({ unit: id === chosen ? undefined : id })}
    >
      show
    </button>
  ),
});

function describeGround(ground: ZoneLevel | null): string | undefined {
  if (!ground?.level) return undefined;
  return `Its level is ${ground.level.summary}${ground.is_partial ? ", of which a part is drawn" : ""}`;
}

interface DetailProps {
  map: ZoneMap;
  ground: ZoneLevel | null;
  query: ViewProps["query"];
}

function ZoneDetail({ map, ground, query: { only, unit: chosen } }: DetailProps) {
  const units = map.units.filter((unit) => !only || describeUnit(unit) === only);
  const listed = units.slice(0, UNITS_LISTED);
  const figures = FIGURES.map(([name, write]): [string, string] => [name, write(map.zone)]);
  const partial = `Only ${plural(map.units.length, "unit")} are drawn: players, then those awake`;
  return (
    <>
      <div class="card">
        <Figures items={[...figures, ...nodeFigure(map.zone)]} />
      </div>
      <div class="columns">
        <Card title="Map" note={map.is_partial ? partial : describeGround(ground)}>
          <ZonePicture
            units={map.units}
            shown={units}
            halfSize={map.zone.half_size}
            ground={ground}
            chosen={map.units.find(({ id }) => id === chosen)}
            path={map.path}
          />
          <Legend units={map.units} only={only} />
        </Card>
        <Card title="Units" note={formatShown(listed.length, units.length, "unit")}>
          <Table
            columns={[...UNIT_COLUMNS, pathColumn(chosen)]}
            rows={listed}
            keyOf={({ id }) => id}
            empty="No units."
          />
        </Card>
      </div>
    </>
  );
}

export function ZoneView({ id, query }: ViewProps) {
  const poll = useResource<ZoneMap>(`zones/${id}`, { unit: query.unit });
  // A zone's level never changes, so it is asked for until it has come.
  const { data: ground } = usePoll<ZoneLevel>(`${id}`, async (last) =>
    last && last.zone.id === id ? last : get(`zones/${id}/level`),
  );
  return (
    <>
      <Heading
        title={poll.data ? nameOf(poll.data.zone) : `zone ${id}`}
        note={["Its actor is ", <ActorLink key="actor" id={id} />]}
      />
      <Loaded poll={poll} missing="This zone has gone, or never existed.">
        {(map) => <ZoneDetail map={map} ground={ground} query={query} />}
      </Loaded>
    </>
  );
}
