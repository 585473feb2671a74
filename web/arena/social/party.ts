// The player's party, and news of it in the chat.
import type { Client } from "../../../clients/typescript/index";
import type { Member, Roster } from "../../generated/arena/tickyard/party_pb";
import {
  onDeclined,
  onInvitation,
  onRoster,
  PartyClient,
} from "../../generated/arena/tickyard/party_tickyard";
import { isolated } from "../words";
import type { ChatLog } from "./chat-log";
import type { Invitations } from "./invitations";
import type { People, Person } from "./people";

const without = (these: Member[], those: Member[]) =>
  these.filter(({ account }) => !those.some((each) => each.account === account));

export class Party {
  /** None while the player is in no party. */
  members: Member[] = [];
  leader = "";
  readonly requests: PartyClient;

  constructor(
    client: Client,
    readonly people: People,
    invitations: Invitations,
    readonly log: ChatLog,
  ) {
    this.requests = new PartyClient(client);
    onRoster(client, (roster) => this.#take(roster));
    onDeclined(client, ({ byName }) => log.tell(`${isolated(byName)} has declined to join you.`));
    onInvitation(client, ({ from: account, fromName: name, seconds }) => {
      const accept = () => this.requests.accept({ account });
      const decline = () => this.requests.decline({ account });
      const from = { account, name };
      invitations.add(
        { key: `party ${account}`, from, purpose: "to a party", accept, decline },
        seconds,
      );
    });
  }

  get isLed(): boolean {
    return this.leader === this.people.self.id;
  }

  has({ account }: Person): boolean {
    return this.members.some((member) => member.account === account);
  }

  #take({ members, leader }: Roster): void {
    const was = this.members;
    const tell = ({ name }: Member, news: string) => this.log.tell(`${isolated(name)} ${news}.`);
    if (was.length > 0 && members.length > 0) {
      for (const each of without(members, was)) tell(each, "has joined the party");
      for (const each of without(was, members)) tell(each, "has left the party");
      const heir = members.find(({ account }) => account === leader && account !== this.leader);
      if (heir) tell(heir, "now leads the party");
    } else if (was.length !== members.length) {
      this.log.tell(members.length > 0 ? "You are in a party." : "You are no longer in a party.");
    }
    this.people.follow(...without(members, was));
    Object.assign(this, { members, leader });
  }
}
