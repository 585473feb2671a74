// The other members of the party, under the hero's panel.
import type { Desk } from "../menu/desk";
import { marksOf } from "../menu/people";
import type { Visit } from "../visit";

export function PartyChips({ visit, desk }: { visit: Visit; desk: Desk }) {
  const others = visit.party.members.filter((member) => !visit.people.isSelf(member));
  return (
    <ul class="chips party" aria-label="Party">
      {others.map((member) => (
        <li key={member.account}>
          <button type="button" onClick={() => desk.show(member)}>
            <bdi>{member.name}</bdi> <small>{marksOf(visit, member)}</small>
          </button>
        </li>
      ))}
    </ul>
  );
}
