// The chat's lines, and the box to type in.
import { Reader } from "../../../clients/typescript/index";
import type { Commands } from "../commands";
import { tintOf } from "../looks";
import { Push } from "../protocol";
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
  commands.client.onPush(Push.chat, (body) => {
    const reader = new Reader(body);
    addLine(reader.text(), reader.text());
  });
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
