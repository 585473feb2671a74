// The chat's lines, and the box to type in.
import { onChat } from "../../generated/arena/social_tickyard";
import type { Commands } from "../commands";
import { tintOf } from "../looks";
import { byId, make } from "./elements";

const LINES_KEPT = 50;

function addLine(name: string, text: string): void {
  const lines = byId("lines", HTMLElement);
  const speaker = make("bdi", {}, name);
  speaker.style.color = tintOf(name);
  lines.append(name ? make("li", {}, speaker, " ", text) : make("li", { className: "news" }, text));
  if (lines.childElementCount > LINES_KEPT) lines.firstElementChild?.remove();
}

export function attachChat(commands: Commands, signal: AbortSignal): void {
  const box = byId("line", HTMLInputElement);
  onChat(commands.client, ({ name, line }) => addLine(name, line));
  const submit = (event: Event) => {
    event.preventDefault();
    if (box.value.trim() && !commands.say(box.value.trim())) return;
    box.value = "";
    box.blur();
  };
  const press = (event: KeyboardEvent) => {
    if (event.key === "Escape") box.blur();
    if (event.key !== "Enter" || event.target !== document.body) return;
    event.preventDefault();
    box.focus();
  };
  byId("say", HTMLFormElement).addEventListener("submit", submit, { signal });
  addEventListener("keydown", press, { signal });
}
