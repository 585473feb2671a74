// The arena's page: the door, and then one visit at a time.
import {
  type Cause,
  Client,
  describeCause,
  Parting,
  StatusError,
} from "../../clients/typescript/index";
import { CharacterClient } from "../generated/arena/character_tickyard";
import { Limit, Refusal } from "../generated/arena/rules_pb";
import { Commands } from "./commands";
import { attachControls } from "./controls";
import { Stage } from "./draw/stage";
import { attachChat } from "./hud/chat";
import { byId } from "./hud/elements";
import { flashNotice, holdNotice } from "./hud/notice";
import { Panels } from "./hud/panels";
import { World } from "./world";

const REFUSALS: Record<number, string> = {
  [Refusal.BAD_NAME]: `That name won't do: it may have up to ${Limit.NAME_BYTES} bytes.`,
  [Refusal.NO_ROOM]: "The arena is full.",
};

/** After its node has died, a player's name is taken until the others have noticed. */
const [REJOINS, REJOIN_MS] = [15, 1000];

const stage = new Stage(byId("stage", HTMLCanvasElement), byId("map", HTMLCanvasElement));
const door = byId("door", HTMLFormElement);

function showDoor(note: string): void {
  door.hidden = false;
  byId("hud", HTMLElement).hidden = true;
  byId("join", HTMLButtonElement).disabled = false;
  byId("door-note", HTMLElement).textContent = note;
  holdNotice("");
}

function explain(cause: Cause): string {
  const parting = cause.kind === "goodbye" && cause.parting;
  if (parting === Parting.replaced) return "You were replaced: your name has joined elsewhere.";
  if (parting === Parting.shutdown) return "The server has stopped.";
  return `The connection is gone: ${describeCause(cause)}.`;
}

/** `?realm=7` asks for a realm, so that friends can meet. */
function wishedRealm(): number {
  const wish = Number(new URLSearchParams(location.search).get("realm"));
  return Number.isInteger(wish) && wish >= 1 && wish <= Limit.REALMS ? wish : 1;
}

function animate(commands: Commands, panels: Panels, signal: AbortSignal): void {
  let last = performance.now();
  const frame = () => {
    if (signal.aborted) return;
    const now = performance.now();
    commands.world.scene.advance(now - last);
    last = now;
    commands.takeWhatIsTouched();
    stage.draw(commands.world, now);
    panels.update();
    requestAnimationFrame(frame);
  };
  frame();
}

function play(commands: Commands, name: string, realm: number): void {
  const visit = new AbortController();
  byId("name", HTMLInputElement).blur();
  door.hidden = true;
  holdNotice("");
  byId("hud", HTMLElement).hidden = false;
  byId("realm", HTMLElement).textContent = `Realm ${realm}`;
  commands.client.onState((state) => {
    const why =
      state.name === "resuming" && state.movedTo
        ? "Moving to another node…"
        : "Connection lost. Reconnecting…";
    holdNotice(state.name === "resuming" ? why : "");
    if (state.name === "connected") flashNotice("Resumed, with nothing missed");
    if (state.name !== "closed") return;
    visit.abort();
    const hasLostServer = ["resumeRefused", "unreachable"].includes(state.cause.kind);
    if (!hasLostServer) return showDoor(explain(state.cause));
    holdNotice("Connection lost. Joining again…");
    void join(name, realm, REJOINS);
  });
  addEventListener("pagehide", () => commands.client.close(), { signal: visit.signal });
  attachControls(stage, commands, visit.signal);
  attachChat(commands, visit.signal);
  animate(commands, new Panels(commands), visit.signal);
}

async function join(name: string, realm: number, retries: number): Promise<void> {
  const scheme = location.protocol === "https:" ? "wss" : "ws";
  const client = new Client(`${scheme}://${location.host}${location.pathname}`);
  const world = new World();
  world.follow(client);
  try {
    const reply = await new CharacterClient(client).logIn({ name, realm });
    play(new Commands(client, world), name, reply.realm);
  } catch (error) {
    client.close();
    const refusal = error instanceof StatusError && REFUSALS[error.status];
    if (!refusal && retries > 0) setTimeout(() => join(name, realm, retries - 1), REJOIN_MS);
    else showDoor(refusal || `Can't join: ${error instanceof Error ? error.message : error}.`);
  }
}

door.addEventListener("submit", (event) => {
  event.preventDefault();
  byId("join", HTMLButtonElement).disabled = true;
  void join(byId("name", HTMLInputElement).value.trim(), wishedRealm(), 0);
});

stage.draw(new World(), 0);
