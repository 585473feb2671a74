// The cluster's nodes, the builds that they run, and this node's links to them.
import type { Build, Member, Nodes } from "../api/nodes";
import { useResource } from "../api/poll";
import {
  formatBytes,
  formatCount,
  formatMember,
  formatNanos,
  formatNode,
  plural,
  UNKNOWN,
} from "../format";
import { Badge, Card, Heading, Meter, type Tone } from "../parts/basics";
import { Loaded } from "../parts/loaded";
import { type Column, Table } from "../parts/table";
import { linkTo } from "../route";
import { ActionButton } from "../shell/action";
import type { ViewProps } from "./index";

const STATE_TONES: Record<Member["state"], Tone> = {
  starting: "note",
  active: "good",
  draining: "warning",
  suspended: "error",
};

const NAME: Column<Member> = {
  heading: "Node",
  cell: (node) => (
    <span class="unbroken">
      {node.link === "own" ? <strong>{formatMember(node)}</strong> : formatMember(node)}
    </span>
  ),
};

function State({ node: { state, link } }: { node: Member }) {
  if (link === "down" && state !== "starting")
    return <Badge tone="error">{state}, unreachable</Badge>;
  return <Badge tone={STATE_TONES[state]}>{state}</Badge>;
}

const countOf = (heading: string, view: "actors" | "clients"): Column<Member> => ({
  heading,
  isNumber: true,
  cell: (node) => (
    <a href={linkTo(view, { node: node.link === "own" ? undefined : node.number })}>
      {formatCount(node[view])}
    </a>
  ),
});

const nodeColumns = (buckets: number): Column<Member>[] => [
  NAME,
  { heading: "State", cell: (node) => <State node={node} /> },
  { heading: "Busy", isNumber: true, isMinor: true, cell: (node) => <Meter share={node.busy} /> },
  { heading: "Cores", isNumber: true, isMinor: true, cell: (node) => node.cores },
  countOf("Actors", "actors"),
  countOf("Clients", "clients"),
  {
    heading: "Share of keys",
    isNumber: true,
    isMinor: true,
    cell: (node) => <Meter share={node.buckets / buckets} />,
  },
  { heading: "Services", isMinor: true, cell: (node) => node.services ?? UNKNOWN },
];

const LINK_COLUMNS: Column<Member>[] = [
  NAME,
  {
    heading: "Link",
    cell: ({ link }) =>
      link === "own" ? "this node" : <Badge tone={link === "up" ? "good" : "error"}>{link}</Badge>,
  },
  { heading: "Address", isMinor: true, cell: (node) => node.address ?? UNKNOWN },
  { heading: "Lease age", isNumber: true, cell: (node) => formatNanos(node.lease_age_ns) },
  { heading: "Its links down", isNumber: true, isMinor: true, cell: (node) => node.links_down },
  ...(
    [
      ["Backlog", "backlog_bytes"],
      ["Sent", "sent_bytes"],
      ["Resent", "resent_bytes"],
      ["Received", "received_bytes"],
    ] as const
  ).map(([heading, field]) => ({
    heading,
    isNumber: true,
    isMinor: field !== "backlog_bytes",
    cell: (node: Member) => formatBytes(node.link === "own" ? null : node[field]),
  })),
];

/** Tickyard's own releases, as if it were one more module. */
function releasesOf(nodes: Member[]): Build[] {
  const releases = [...new Set(nodes.flatMap(({ release }) => release ?? []))];
  return releases.map((release) => ({
    module: "Tickyard",
    build: release,
    is_everywhere: releases.length === 1,
    nodes: nodes.filter((node) => node.release === release).map(({ number }) => number),
  }));
}

function Builds({ cluster: { nodes, builds } }: { cluster: Nodes }) {
  const rows = [...releasesOf(nodes), ...builds];
  const namesOf = (row: Build) =>
    nodes.filter(({ number }) => row.nodes.includes(number)).map(formatMember);
  const columns: Column<Build>[] = [
    { heading: "Module", cell: (row) => row.module },
    { heading: "Build", cell: (row) => row.build ?? "linked in" },
    {
      heading: "Runs on",
      cell: (row) =>
        row.is_everywhere ? (
          "every node"
        ) : (
          <span class="links">
            {namesOf(row).map((name) => (
              <Badge key={name} tone="warning">
                {name}
              </Badge>
            ))}
          </span>
        ),
    },
  ];
  const differing = new Set(rows.filter((row) => !row.is_everywhere).map((row) => row.module));
  const note =
    differing.size > 0
      ? `The nodes differ in ${[...differing].join(", ")}`
      : "The same on every node";
  return (
    <Card title="Builds" note={note}>
      <Table
        columns={columns}
        rows={rows}
        keyOf={(row) => `${row.module} ${row.build}`}
        empty="None is known yet."
      />
    </Card>
  );
}

export function NodesView({ status }: ViewProps) {
  const poll = useResource<Nodes>("nodes");
  if (!status.node) return <Heading title="Nodes" note="This server is no node of a cluster." />;
  const table = (columns: Column<Member>[], rows: Member[]) => (
    <Table columns={columns} rows={rows} keyOf={({ number }) => number} empty="No nodes." />
  );
  return (
    <>
      <Heading title="Nodes" note={`The cluster, as ${formatNode(status)} sees it.`}>
        <ActionButton
          text="Drain this node"
          verb="Drain"
          title={`Drain ${formatNode(status)}`}
          consequence="It hands its keys, services and clients to the others, and takes no more until it is started again."
          path="drain"
        />
      </Heading>
      {status.warnings.some(({ kind }) => kind === "database" || kind === "expelled") && (
        <p class="notice error">
          <span>
            This node can’t reach PostgreSQL, so these figures are old, and links may seem down.{" "}
            <a href={linkTo("")}>See why</a>
          </span>
        </p>
      )}
      <Loaded poll={poll}>
        {(cluster) => (
          <>
            <Card title="Members" note={plural(cluster.nodes.length, "node")}>
              {table(nodeColumns(cluster.buckets), cluster.nodes)}
            </Card>
            <Card title="Links and leases" note="From this node to each">
              {table(LINK_COLUMNS, cluster.nodes)}
            </Card>
            <Builds cluster={cluster} />
          </>
        )}
      </Loaded>
    </>
  );
}
