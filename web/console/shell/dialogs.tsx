// The dialogs that confirm an action, ask for the token, and report how the action went.
import { type ComponentChildren, render } from "preact";
import { keepToken } from "../api/token";
import { TokenHint } from "./token-hint";

interface Question {
  title: string;
  verb: string;
  isDangerous?: boolean;
  body: ComponentChildren;
}

/** Resolves to the form's fields, or to null if the reader declines. */
function ask({ title, verb, isDangerous, body }: Question): Promise<FormData | null> {
  const dialog = document.body.appendChild(document.createElement("dialog"));
  dialog.setAttribute("aria-label", title);
  let answer: FormData | null = null;

  // The form is never really submitted, so the token can't reach a URL.
  const accept = (event: Event) => {
    event.preventDefault();
    answer = new FormData(event.target as HTMLFormElement);
    dialog.close();
  };
  render(
    <form onSubmit={accept}>
      <h2>{title}</h2>
      {body}
      <div class="buttons">
        <button type="button" class="button" onClick={() => dialog.close()}>
          Go back
        </button>
        <button type="submit" class={isDangerous ? "button danger" : "button primary"}>
          {verb}
        </button>
      </div>
    </form>,
    dialog,
  );
  dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => {
      render(null, dialog);
      dialog.remove();
      resolve(answer);
    }),
  );
}

export async function askToConfirm(question: Omit<Question, "body">, consequence: string) {
  return (await ask({ ...question, body: <p>{consequence}</p> })) !== null;
}

/** Resolves to whether one was given. */
export async function askForToken(wasRefused: boolean): Promise<boolean> {
  const body = (
    <>
      {wasRefused && (
        <p class="notice error" role="alert">
          The server refused that token.
        </p>
      )}
      <TokenHint />
      <label class="field">
        Token
        <input name="token" type="password" autocomplete="off" pattern="\s*[!-~]+\s*" required />
      </label>
    </>
  );
  const fields = await ask({ title: "Enter the token", verb: "Use token", body });
  if (fields) keepToken(String(fields.get("token")).trim());
  return fields !== null;
}

const OUTCOME_MS = 8000;
let outcomeTimer: number | undefined;

/** An error may have much to read, so it stays until it is closed or the next outcome comes. */
export function report(tone: "good" | "error", message: string, code?: string) {
  const place = document.getElementById("outcome") as HTMLElement;
  const close = () => render(null, place);
  render(
    <div class={`notice ${tone}`} data-code={code}>
      <p>{message}</p>
      {tone === "error" && (
        <button type="button" class="button" onClick={close}>
          Close
        </button>
      )}
    </div>,
    place,
  );
  clearTimeout(outcomeTimer);
  if (tone === "good") outcomeTimer = setTimeout(close, OUTCOME_MS);
}

/** Takes down an error with that code, which something since has made untrue. */
export function withdrawReport(code: string) {
  const place = document.getElementById("outcome") as HTMLElement;
  if (place.querySelector(`[data-code="${code}"]`)) render(null, place);
}
