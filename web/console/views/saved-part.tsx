// One module's part of a saved state, and the editor for it.
import { useEffect, useRef, useState } from "preact/hooks";
import { refresh } from "../api/poll";
import { type ApiError, post } from "../api/request";
import type { Json, Part, SavedActor } from "../api/saved";
import { formatBytes } from "../format";
import { merge } from "../merge";
import { Card, type Tone } from "../parts/basics";
import { askForToken, askToConfirm, report } from "../shell/dialogs";

interface Props {
  actor: SavedActor;
  part: Part;
}

interface Draft {
  /** The part as it was when the text was made from it. */
  from: Part;
  text: string;
  remark?: { tone: Tone; message: string };
  isBehind?: boolean;
}

type SetDraft = (draft: Draft | null) => void;

/** A draft outlasts its view, which a link or the server's restart takes down. */
const drafts = new Map<string, Draft>();

const layOut = (state: Json | undefined) => JSON.stringify(state, null, 2);

function useDraft({ actor, part }: Props): [Draft | null, SetDraft] {
  const name = JSON.stringify([actor.type, actor.key, part.module]);
  const [draft, setDraft] = useState(drafts.get(name) ?? null);
  const keep: SetDraft = (changed) => {
    if (changed) drafts.set(name, changed);
    else drafts.delete(name);
    setDraft(changed);
  };
  return [draft, keep];
}

/** The text goes as it was typed, from the first line on, so the server's line numbers fit it. */
function bodyOf({ type, key }: SavedActor, { from: { module, stamp }, text }: Draft) {
  return `${JSON.stringify({ type, key, module, stamp }).slice(0, -1)},"state":${text}\n}`;
}

/** Resolves to what is left of the draft. */
async function save(actor: SavedActor, draft: Draft): Promise<Draft | null> {
  try {
    report("good", (await post("saved/edit", bodyOf(actor, draft))).message);
    return null;
  } catch (thrown) {
    const { code, message, refusedToken } = thrown as ApiError;
    if (code === "bad_token" && (await askForToken(refusedToken))) return await save(actor, draft);
    if (code === "changed") {
      const why = "The state has changed since you began, so nothing was saved. Your text is kept.";
      return { ...draft, isBehind: true, remark: { tone: "warning", message: why } };
    }
    const doubt = code === "timeout" || code === "unreachable" ? " The edit may be saved." : "";
    return { ...draft, remark: { tone: "error", message: message + doubt } };
  } finally {
    refresh();
  }
}

function carryOver(draft: Draft, present: Part): Draft {
  let edited: Json;
  try {
    edited = JSON.parse(draft.text);
  } catch {
    const message = "Only plain JSON can be carried over. Take out comments and extra commas.";
    return { ...draft, remark: { tone: "error", message } };
  }
  const { value, clashes } = merge(draft.from.state, edited, present.state);
  const remark: Draft["remark"] =
    clashes.length > 0
      ? {
          tone: "warning",
          message: `The game has changed ${clashes.join(", ")} too. Saving will put your value in place of its.`,
        }
      : {
          tone: "note",
          message: "Your changes are now made to the present state. Check and save.",
        };
  return { from: present, text: layOut(value), remark };
}

function Editor({ actor, part, draft, setDraft }: Props & { draft: Draft; setDraft: SetDraft }) {
  const [isSaving, setSaving] = useState(false);
  const area = useRef<HTMLTextAreaElement>(null);
  useEffect(() => area.current?.focus({ preventScroll: true }), []);

  async function submit() {
    const question = { title: `Edit ${actor.type} ${actor.key}?`, verb: "Save edit" };
    if (!(await askToConfirm(question, "The actor takes this state at once. The log records it.")))
      return;
    setSaving(true);
    setDraft(await save(actor, draft));
    setSaving(false);
  }

  return (
    <div class="editor">
      <div class="sides">
        <label class="field">
          Your edit
          <textarea
            ref={area}
            value={draft.text}
            rows={Math.min(draft.text.split("\n").length + 1, 24)}
            readOnly={isSaving}
            spellcheck={false}
            autocapitalize="off"
            autocomplete="off"
            onInput={(event) => setDraft({ ...draft, text: event.currentTarget.value })}
          />
        </label>
        <div class="field">
          The state now
          <pre>{layOut(part.state)}</pre>
        </div>
      </div>
      {draft.remark && (
        <p class={`notice ${draft.remark.tone}`} role="alert">
          {draft.remark.message}
        </p>
      )}
      <div class="buttons">
        <button type="button" class="button" disabled={isSaving} onClick={() => setDraft(null)}>
          Discard
        </button>
        {draft.isBehind ? (
          <button
            type="button"
            class="button primary"
            disabled={part.stamp === null}
            onClick={() => setDraft(carryOver(draft, part))}
          >
            Carry my changes over
          </button>
        ) : (
          <button type="button" class="button primary" disabled={isSaving} onClick={submit}>
            {isSaving ? "Saving…" : "Save"}
          </button>
        )}
      </div>
    </div>
  );
}

function describe({ message, version, size_bytes, lazy }: Part) {
  const facts = [message, `version ${version}`, formatBytes(size_bytes)];
  return [...facts, lazy.length > 0 && `lazy: ${lazy.join(", ")}`].filter(Boolean).join(" · ");
}

function Hidden({ part }: { part: Part }) {
  const hidden = [
    ...part.secret.map((name) => `${name} (secret)`),
    ...(part.has_unknown_fields ? ["fields of another build"] : []),
  ];
  if (part.state === null) return <p class="hidden-fields">Its bytes are hidden.</p>;
  if (hidden.length === 0) return null;
  return <p class="hidden-fields">Hidden, and kept by an edit: {hidden.join(", ")}</p>;
}

export function PartCard({ actor, part }: Props) {
  const [draft, setDraft] = useDraft({ actor, part });
  return (
    <Card title={`Part of ${part.module ?? "its own module"}`} note={describe(part)}>
      <Hidden part={part} />
      {draft ? (
        <Editor {...{ actor, part, draft, setDraft }} />
      ) : (
        <div class="editor">
          {part.obstacle && <p class="notice note">{part.obstacle} So it can’t be edited.</p>}
          {part.state !== null && <pre>{layOut(part.state)}</pre>}
          {part.stamp !== null && (
            <div class="buttons">
              <button
                type="button"
                class="button"
                onClick={() => setDraft({ from: part, text: layOut(part.state) })}
              >
                Edit
              </button>
            </div>
          )}
        </div>
      )}
    </Card>
  );
}
