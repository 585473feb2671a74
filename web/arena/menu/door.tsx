// Where a player logs in, registers, or plays as a guest.
import { useState } from "preact/hooks";
import type { Entry } from "../entry";
import type { Kept } from "../kept";
import { Help } from "./help";
import { Button, CredentialFields, credentialsIn, Outcome } from "./parts";

function Welcome({ entry }: { entry: Entry }) {
  const submit = (event: SubmitEvent) => {
    const credentials = credentialsIn(event);
    const isNew = event.submitter?.id === "register";
    entry.enter((accounts) =>
      isNew ? accounts.register(credentials) : accounts.logIn(credentials),
    );
  };
  return (
    <form class="stack" onSubmit={submit}>
      <CredentialFields isNew={false} />
      <div class="actions">
        <button type="submit" class="main" disabled={entry.isBusy}>
          Log in
        </button>
        <button type="submit" id="register" disabled={entry.isBusy}>
          Register
        </button>
      </div>
      <div class="actions">
        <Button
          disabled={entry.isBusy}
          onClick={() => entry.enter((accounts) => accounts.logInAsGuest())}
        >
          Play as a guest
        </Button>
      </div>
    </form>
  );
}

function WelcomeBack({ entry, kept }: { entry: Entry; kept: Kept }) {
  const [isWarned, setWarned] = useState(false);
  const leave = () => (kept.isGuest ? setWarned(true) : entry.forget());
  return (
    <div class="stack actions">
      <Button class="main" disabled={entry.isBusy} onClick={() => entry.continue()}>
        Continue as <bdi>{kept.name}</bdi>
      </Button>
      {isWarned && <p>A guest has no password, so this one would be lost for good.</p>}
      {isWarned ? (
        <Button class="danger" onClick={() => entry.forget()}>
          Give up this guest
        </Button>
      ) : (
        <Button disabled={entry.isBusy} onClick={leave}>
          Use another account
        </Button>
      )}
    </div>
  );
}

export function Door({ entry }: { entry: Entry }) {
  return (
    <main id="door" class="panel">
      <header>
        <img src="assets/icon.svg" alt="" width="48" height="48" />
        <h1>Tickyard Arena</h1>
      </header>
      <div class="stack">
        {entry.kept ? <WelcomeBack entry={entry} kept={entry.kept} /> : <Welcome entry={entry} />}
        <Outcome failure={entry.note} />
      </div>
      <Help />
    </main>
  );
}
