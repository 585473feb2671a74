// What is wrong with the server, each with a link to where to look next.
import { useContext } from "preact/hooks";
import type { Warning } from "../api/server";
import { Mention } from "../parts/links";
import { IsOffline } from "../parts/loaded";
import { linkTo } from "../route";

function nextStep({ kind, actor, core }: Warning): [string, string] | null {
  const onCore = { core: core ?? undefined };
  if (actor !== null) return ["See the actor", linkTo(`actors/${actor}`)];
  switch (kind) {
    case "mailbox_full":
    case "undelivered":
      return ["See the deepest mailboxes", linkTo("actors", onCore)];
    case "late_timers":
      return ["See the timers", linkTo("timers", onCore)];
    case "stuck":
    case "slow_steps":
      return ["See the slow steps", linkTo("slow-steps", onCore)];
    case "durable_timers":
    case "mail_stuck":
    case "handler_errors":
      return ["See the handlers", linkTo("opcodes", { sort: "errors" })];
    case "lua_errors":
      return ["See the tracebacks", linkTo("lua-errors")];
    case "reload":
      return ["See why", linkTo("modules")];
    case "certificate":
      return ["Reload the certificates", linkTo("clients")];
    case "link":
    case "nats":
    case "draining":
      return ["See the nodes", linkTo("nodes")];
    default:
      return null;
  }
}

/** Its message has figures that change, and the rest tells it from others of its kind. */
function keyOf({ kind, core, message }: Warning) {
  return core === null ? message.replace(/\b\d[\d,]* \w+/g, "") : `${kind} ${core}`;
}

export function Warnings({ warnings }: { warnings: Warning[] }) {
  const isOffline = useContext(IsOffline);
  if (warnings.length === 0) {
    return isOffline ? null : <p class="notice good">No warnings in the last minute.</p>;
  }
  return (
    <ul class={isOffline ? "warnings stale" : "warnings"} aria-label="Warnings">
      {warnings.map((warning) => {
        const [text, href] = nextStep(warning) ?? [];
        return (
          <li key={keyOf(warning)} class={`notice ${warning.severity}`}>
            <span>
              {warning.actor ? (
                <Mention text={warning.message} id={warning.actor} />
              ) : (
                warning.message
              )}
            </span>
            {href && <a href={href}>{text}</a>}
          </li>
        );
      })}
    </ul>
  );
}
