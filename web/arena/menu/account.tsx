// Who the player is logged in as, a guest's upgrade, and logging out.
import { useState } from "preact/hooks";
import { Help } from "./help";
import type { TabProps } from "./menu";
import { Button, CredentialFields, credentialsIn } from "./parts";

export function AccountTab({ visit: { account }, action }: TabProps) {
  const [isWarned, setWarned] = useState(false);
  const { name, isGuest } = account.login;
  const upgrade = (event: SubmitEvent) => {
    const credentials = credentialsIn(event);
    void action.run(
      () => account.upgrade(credentials),
      "Your account now has a name and a password.",
    );
  };
  const logOut = () => action.run(() => account.logOut());
  return (
    <>
      <h2 class="title">
        <bdi>{name}</bdi>
      </h2>
      {isGuest && (
        <form class="stack" onSubmit={upgrade}>
          <p>
            You are a guest, known only to this browser. Choose a name and a password to keep what
            you have.
          </p>
          <CredentialFields isNew={true} />
          <button type="submit" class="main" disabled={action.isBusy}>
            Keep this account
          </button>
        </form>
      )}
      <div class="stack actions">
        {isGuest && isWarned && <p>A guest who logs out is lost for good.</p>}
        {isGuest && isWarned ? (
          <Button class="danger" onClick={logOut}>
            Give up this guest
          </Button>
        ) : (
          <Button onClick={isGuest ? () => setWarned(true) : logOut}>Log out</Button>
        )}
      </div>
      <Help />
    </>
  );
}
