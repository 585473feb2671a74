// Asks the player about the invitation that has waited longest.
import { Refusal } from "../../generated/arena/tickyard/party_pb";
import { Button } from "../menu/parts";
import { flash } from "../notice";
import type { Invitations } from "../social/invitations";
import { explain } from "../words";

const WORDS = { [Refusal.IN_A_PARTY_ALREADY]: "Leave your party first." };

export function InvitationPrompt({ invitations }: { invitations: Invitations }) {
  const invitation = invitations.oldest;
  if (!invitation) return null;
  const answer = (request: () => Promise<void>) => () => {
    invitations.remove(invitation.key);
    request().catch((error) => flash(explain(error, WORDS)));
  };
  return (
    <section id="invitation" class="panel stack" aria-label="Invitation">
      <p role="alert">
        <bdi>{invitation.from.name}</bdi>
        {` invites you ${invitation.purpose}.`}
      </p>
      <div class="actions">
        <Button class="main" onClick={answer(invitation.accept)}>
          Accept
        </Button>
        <Button onClick={answer(invitation.decline)}>Decline</Button>
      </div>
    </section>
  );
}
