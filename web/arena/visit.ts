// One session with the server, which outlasts dropped connections, and all that belongs to it.
import { type Cause, Client } from "../../clients/typescript/index";
import { Commands } from "./commands";
import { attachControls } from "./controls";
import type { Stage } from "./draw/stage";
import { Footing } from "./footing";
import { flash } from "./notice";
import { Account } from "./social/account";
import { Chat } from "./social/chat";
import type { ChatLog } from "./social/chat-log";
import { Invitations } from "./social/invitations";
import { Mail } from "./social/mail";
import { Party } from "./social/party";
import { People } from "./social/people";
import { Trade } from "./social/trade";
import { World } from "./world";

/** A player notices a silence at once, so it is tested for often. A request outwaits any drop. */
const OPTIONS = { keepAliveMs: 1000, acknowledgeMs: 500, silenceMs: 6000, timeoutMs: 120_000 };
const WARN_OF_SILENCE_MS = 1000;

function serverUrl(): string {
  return `${location.protocol === "https:" ? "wss" : "ws"}://${location.host}${location.pathname}`;
}

export class Visit {
  readonly client = new Client(serverUrl(), OPTIONS);
  readonly world = new World();
  readonly commands = new Commands(this.client, this.world);
  readonly account = new Account(this.client);
  readonly people = new People(this.client, this.account);
  readonly invitations = new Invitations(this.people);
  readonly chat: Chat;
  readonly party: Party;
  readonly trade: Trade;
  readonly mail: Mail;
  realm = 0;
  readonly #footing = new Footing(this.client, this.world);
  #drawnAt = performance.now();

  constructor(
    readonly stage: Stage,
    log: ChatLog,
  ) {
    const { client, people, invitations } = this;
    this.world.follow(client);
    this.chat = new Chat(client, people, log);
    this.party = new Party(client, people, invitations, log);
    this.trade = new Trade(client, people, invitations, log);
    this.mail = new Mail(client, people, log);
  }

  /** What is wrong with the connection, or "". */
  get trouble(): string {
    const { state, unansweredMs } = this.client;
    if (state.name === "closed") return "Connection lost. Joining again…";
    if (state.name === "resuming")
      return state.movedTo ? "Moving to another server…" : "Connection lost. Reconnecting…";
    return unansweredMs > WARN_OF_SILENCE_MS ? "No answer from the server. Waiting…" : "";
  }

  /** Gives the player the controls, until the session ends. */
  play(realm: number): Promise<Cause> {
    this.realm = realm;
    // The server keeps blocked lines away whether or not the page knows of them.
    this.people.loadBlocked().catch(() => {});
    const end = new AbortController();
    addEventListener("pagehide", () => this.client.close(), { signal: end.signal });
    attachControls(this.stage, this.commands, end.signal);
    return new Promise((resolve) => {
      const look = () => {
        const { state } = this.client;
        if (state.name !== "closed") return;
        end.abort();
        resolve(state.cause);
      };
      this.client.onState(look);
      this.client.onState(({ name }) => name === "connected" && flash("Resumed"));
      look();
    });
  }

  advance(now: number): void {
    this.world.scene.advance(now - this.#drawnAt);
    this.#drawnAt = now;
    this.#footing.takeWhatIsUnderfoot(now);
    this.stage.draw(this.world, now);
  }
}
