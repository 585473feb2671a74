// Carries out an action: confirms it, gets the token if that is needed, and reports.
import { refresh } from "../api/poll";
import { type ApiError, inThisRun, post } from "../api/request";
import { askForToken, askToConfirm, report } from "./dialogs";

export interface Action {
  /** On the button that confirms it. */
  verb: string;
  /** What it does to what, such as "Stop actor 7". */
  title: string;
  consequence: string;
  path: string;
  isDangerous?: boolean;
}

async function send(path: string): Promise<void> {
  try {
    const { message, note } = await post(path);
    report("good", note ? `${message}\n${note}` : message);
    refresh();
  } catch (thrown) {
    const { code, message, refusedToken } = thrown as ApiError;
    if (code === "bad_token") {
      if (await askForToken(refusedToken)) await send(path);
    } else if (code === "timeout" || code === "unreachable") {
      report("error", `${message} The action may or may not have been carried out.`);
    } else {
      report("error", message, code);
    }
  }
}

export async function act({ verb, title, consequence, path, isDangerous = true }: Action) {
  // The server may restart while the dialog is open.
  const meant = inThisRun(path);
  if (await askToConfirm({ title: `${title}?`, verb, isDangerous }, consequence)) await send(meant);
}

export function ActionButton({ text, ...action }: Action & { text: string }) {
  return (
    <button type="button" class="button" aria-label={action.title} onClick={() => act(action)}>
      {text}
    </button>
  );
}
