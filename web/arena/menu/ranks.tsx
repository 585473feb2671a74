// The leaderboard of kills: the top, and the player among its neighbours.
import type { Client } from "../../../clients/typescript/index";
import type { Entry } from "../../generated/arena/tickyard/leaderboard_pb";
import { LeaderboardClient } from "../../generated/arena/tickyard/leaderboard_tickyard";
import { dateOf } from "../words";
import type { TabProps } from "./menu";
import { Outcome, useLoaded } from "./parts";

const board = "kills";

async function load(client: Client) {
  const ranks = new LeaderboardClient(client);
  const [top, near] = await Promise.all([ranks.top({ board }), ranks.neighbours({ board })]);
  const isOnTop = ({ account }: Entry) => top.entries.some((each) => each.account === account);
  const below = near.entries.filter((entry) => !isOnTop(entry));
  return { top, below, hasGap: near.offset > top.entries.length };
}

export function Ranks({ visit: { client, people, world }, desk }: TabProps) {
  const { data, failure } = useLoaded(() => load(client), [client, world.sheet?.kills]);
  if (!data) return <Outcome failure={failure} />;
  const { top, below, hasGap } = data;
  const own = [...top.entries, ...below].find((entry) => people.isSelf(entry));
  const row = (entry: Entry) => (
    <tr key={entry.account} class={entry === own ? "own" : ""}>
      <td>{entry.rank}</td>
      <td>
        <button type="button" disabled={entry === own} onClick={() => desk.show(entry)}>
          <bdi>{entry.name}</bdi>
        </button>
      </td>
      <td>{String(entry.score)}</td>
    </tr>
  );
  return (
    <>
      <p>
        {own ? `You are number ${own.rank} of ${top.total}.` : "Slay a monster to be ranked."}
        {top.endsAt > 0n && <span class="dim">{` The season ends ${dateOf(top.endsAt)}.`}</span>}
      </p>
      <Outcome failure={failure} />
      <table class="ranks">
        <thead>
          <tr>
            <th>Rank</th>
            <th>Player</th>
            <th>Kills</th>
          </tr>
        </thead>
        <tbody>{top.entries.map(row)}</tbody>
        <tbody class={hasGap ? "apart" : ""}>{below.map(row)}</tbody>
      </table>
    </>
  );
}
