// The list of persistent actors, loaded or not.
import { useNamed } from "../api/names";
import type { SavedActor, SavedActors } from "../api/saved";
import { formatBytes, formatNode, plural } from "../format";
import { Badge, Card, Heading } from "../parts/basics";
import { ChoiceFilter, LimitFilter } from "../parts/filters";
import { ActorRowLink } from "../parts/links";
import { Loaded } from "../parts/loaded";
import { KeyFilters, usePages } from "../parts/pages";
import { type Column, Table } from "../parts/table";
import { linkTo } from "../route";
import type { ViewProps } from "./index";

export const savedStateLink = (type: string, key: string) => linkTo("saved/state", { type, key });

export function Whereabouts({ actor }: { actor: SavedActor }) {
  if (actor.is_damaged) return <Badge tone="error">damaged</Badge>;
  if (actor.is_loaded === null) return <Badge tone="note">on {formatNode(actor)}</Badge>;
  return actor.actor === null ? <Badge>not loaded</Badge> : <Badge tone="good">loaded</Badge>;
}

/** Only one that is loaded can say what people call it. */
function Name({ id, unless }: { id: string; unless: string }) {
  const actor = useNamed("actors", id);
  return actor?.display_name && actor.display_name !== unless ? (
    <ActorRowLink actor={actor} />
  ) : null;
}

const COLUMNS: Column<SavedActor>[] = [
  {
    heading: "Key",
    cell: ({ type, key }) => (
      <a class="verbatim" href={savedStateLink(type, key)}>
        {key}
      </a>
    ),
  },
  { heading: "Name", cell: ({ actor, key }) => actor && <Name id={actor} unless={key} /> },
  { heading: "Type", cell: (row) => row.type },
  { heading: "Size", isNumber: true, cell: (row) => formatBytes(row.size_bytes) },
  { heading: "State", cell: (row) => <Whereabouts actor={row} /> },
];

export function SavedView({ query }: ViewProps) {
  const { type, prefix, q, limit } = query;
  const { poll, pager, empty } = usePages<SavedActors>("saved", { type, prefix, q, limit });
  const types = (poll.data?.types ?? []).map((each) => [each.type]);
  return (
    <>
      <Heading
        title="Saved state"
        note="Persistent actors. Open one to see or edit what it saves."
      />
      <div class="controls">
        <KeyFilters query={query} />
        <ChoiceFilter label="Type" name="type" query={query} choices={[["", "All"], ...types]} />
        <LimitFilter query={query} />
      </div>
      <Loaded poll={poll}>
        {({ actors }) => (
          <Card title="Matching actors" note={`${plural(actors.length, "actor")} on this page`}>
            <Table
              columns={COLUMNS}
              rows={actors}
              keyOf={(row) => JSON.stringify([row.type, row.key])}
              empty={empty("persistent actor")}
            />
            {pager}
          </Card>
        )}
      </Loaded>
    </>
  );
}
