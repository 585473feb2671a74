// The button that stops an actor, and what it says will come of that.
import type { ActorDetail } from "../api/listings";
import { actorTitle, isZone } from "../parts/links";
import { ActionButton } from "../shell/action";

const LOST = "Its timers end, and the messages in its mailbox are undelivered.";

function consequenceOf({ actor, route, starts_again, key }: ActorDetail): string {
  if (key !== null) {
    return "It leaves memory, and is loaded again for its next message. It keeps its saved state and its durable timers, and loses its other state and timers.";
  }
  if (route === "service" && starts_again) {
    return "This is a service, which the whole cluster shares. It loses its state and its timers, and starts afresh for its next message.";
  }
  if (route === "service") {
    return `This is a service, and nothing starts it again until the server restarts. Until then, every request for it fails, from clients and from other actors. ${LOST}`;
  }
  if (route === "per_client") {
    return `Its client stays connected, and gets a new one, with fresh state, at its next request. ${LOST}`;
  }
  if (isZone(actor))
    return `The zone closes: its monsters stop, and its players are left in no zone. ${LOST}`;
  return `It stops before its next message, and only game code can make another. ${LOST}`;
}

export function StopActor({ detail }: { detail: ActorDetail }) {
  const { actor, route } = detail;
  const noun = route === "service" ? "service" : "actor";
  return (
    <ActionButton
      text={`Stop ${noun}`}
      verb={`Stop ${noun}`}
      title={`Stop ${noun} ${actorTitle(actor)}`}
      consequence={consequenceOf(detail)}
      path={`actors/${actor.id}/stop`}
    />
  );
}
