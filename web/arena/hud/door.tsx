// Where a player joins, and learns the controls.
import type { Entry } from "../entry";

export function Door({ entry }: { entry: Entry }) {
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    entry.join(String(new FormData(event.target as HTMLFormElement).get("name")).trim());
  };
  return (
    <form id="door" class="panel" onSubmit={submit}>
      <img src="assets/icon.svg" alt="" width="64" height="64" />
      <h1>Tickyard Arena</h1>
      <p role="alert">{entry.note}</p>
      <div>
        <input
          name="name"
          aria-label="Your name"
          placeholder="Your name"
          defaultValue={entry.name}
          autocomplete="nickname"
          required
          autofocus
        />
        <button type="submit" class="main" disabled={entry.isBusy}>
          Join
        </button>
      </div>
      <dl>
        <dt>Walk</dt>
        <dd>
          Click or tap the ground, or <kbd>W</kbd>
          <kbd>A</kbd>
          <kbd>S</kbd>
          <kbd>D</kbd>
        </dd>
        <dt>Attack</dt>
        <dd>
          Click or tap a monster, or <kbd>Space</kbd>
        </dd>
        <dt>Skills</dt>
        <dd>
          The buttons, or <kbd>1</kbd> to <kbd>7</kbd>. Hold a button to read of it
        </dd>
        <dt>Loot, portals</dt>
        <dd>Walk onto them</dd>
      </dl>
      <small>There are no passwords: anyone who gives your name takes your place.</small>
    </form>
  );
}
