// Who the player is: logging in and out, and a guest's upgrade.
import type { Client } from "../../../clients/typescript/index";
import type { Ban, Session } from "../../generated/arena/tickyard/accounts_pb";
import { AccountsClient, onBan } from "../../generated/arena/tickyard/accounts_tickyard";
import { forget, type Kept, keep } from "../kept";

export interface Credentials {
  name: string;
  password: string;
}

export type Login = (accounts: AccountsClient) => Promise<Session>;

export class Account {
  id = "";
  login: Kept = { name: "", token: "", isGuest: false };
  /** It comes just before the refusal or the end that it is the reason for. */
  ban: Ban | undefined;
  readonly #accounts: AccountsClient;

  constructor(readonly client: Client) {
    this.#accounts = new AccountsClient(client);
    onBan(client, (ban) => {
      this.ban = ban;
    });
  }

  async logIn(login: Login): Promise<void> {
    const session = await login(this.#accounts);
    this.id = session.account;
    this.login = session;
    keep(session);
  }

  upgrade(credentials: Credentials): Promise<void> {
    return this.logIn((accounts) => accounts.upgrade(credentials));
  }

  /** The server then ends the session. */
  async logOut(): Promise<void> {
    await this.#accounts.logOut({ token: this.login.token });
    forget(this.login);
  }
}
