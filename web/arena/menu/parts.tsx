// What the door, the menu and the trade are made of.
import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Item } from "../../generated/arena/character_pb";
import { describeItem } from "../hud/describe";
import type { Credentials } from "../social/account";
import { restOf } from "../social/goods";
import { explain } from "../words";

export type Action = ReturnType<typeof useAction>;

/** Runs one request at a time, so that a double click acts once, and keeps how it has ended. */
export function useAction() {
  const state = useRef({ isBusy: false, failure: "", success: "" }).current;
  const clear = () => Object.assign(state, { failure: "", success: "" });
  const run = async (request: () => Promise<unknown>, success = "") => {
    if (state.isBusy) return;
    clear();
    state.isBusy = true;
    try {
      await request();
      state.success = success;
    } catch (error) {
      state.failure = explain(error);
    }
    state.isBusy = false;
  };
  return { ...state, run, clear };
}

/** Loads again when one of `causes` changes, and meanwhile keeps what it had. */
export function useLoaded<T>(load: () => Promise<T>, causes: unknown[]) {
  const [result, setResult] = useState<{ data?: T; failure?: string }>({});
  useEffect(() => {
    let isWanted = true;
    load().then(
      (data) => isWanted && setResult({ data }),
      (error) => isWanted && setResult(({ data }) => ({ data, failure: explain(error) })),
    );
    return () => {
      isWanted = false;
    };
  }, causes);
  return result;
}

export function Outcome({ failure, success }: { failure?: string; success?: string }) {
  return (
    <p role="alert" class={failure ? "" : "raised"}>
      {failure || success}
    </p>
  );
}

interface ButtonProps {
  children: ComponentChildren;
  onClick(): unknown;
  class?: string;
  disabled?: boolean;
}

/** What a first click brings up may lie under the pointer, so the second of two does nothing. */
export function Button({ onClick, ...rest }: ButtonProps) {
  return <button type="button" onClick={({ detail }) => detail < 2 && onClick()} {...rest} />;
}

/** It lies over the game, which goes on, and has the keyboard meanwhile. */
export function Sheet({ label, children }: { label: string; children: ComponentChildren }) {
  const sheet = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => sheet.current?.focus(), []);
  return (
    <div ref={sheet} class="sheet panel" role="dialog" aria-label={label} tabIndex={-1}>
      {children}
    </div>
  );
}

export function CredentialFields({ isNew }: { isNew: boolean }) {
  return (
    <>
      <input
        name="name"
        aria-label="Your name"
        placeholder="Your name"
        autocomplete="username"
        autofocus={!isNew}
        autocapitalize="off"
        required
      />
      <input
        name="password"
        type="password"
        aria-label="Password"
        placeholder={isNew ? "Password, of 8 or more characters" : "Password"}
        autocomplete={isNew ? "new-password" : "current-password"}
        required
      />
      {!isSecureContext && (
        <small>
          This page has no TLS, so others could read a password, and the server is likely to refuse
          it.
        </small>
      )}
    </>
  );
}

export function credentialsIn(event: SubmitEvent): Credentials {
  event.preventDefault();
  const fields = new FormData(event.target as HTMLFormElement);
  return { name: String(fields.get("name")).trim(), password: String(fields.get("password")) };
}

interface PickerProps {
  label: string;
  bag: Item[];
  picked: string[];
  onChange(picked: string[]): void;
}

/** The bag's items, each of which stays in its place as it is picked and put back. */
export function ItemPicker({ label, bag, picked, onChange }: PickerProps) {
  const items = bag.filter(({ name }) => name);
  // Of items that are alike, those that were pressed show as the picked ones.
  const [pressed, setPressed] = useState<number[]>([]);
  const rest = restOf(
    [...new Set([...pressed.flatMap((at) => items[at] ?? []), ...items])],
    picked,
  );
  const toggle = (item: Item) => {
    const next = items.filter((each) => rest.includes(each) === (each === item));
    setPressed(next.map((each) => items.indexOf(each)));
    onChange(next.map(({ name }) => name));
  };
  return (
    <fieldset class="picker">
      <legend>{label}</legend>
      {items.length === 0 && <p class="dim">Your bag is empty.</p>}
      {items.map((item, at) => (
        <button
          key={at}
          type="button"
          aria-pressed={!rest.includes(item)}
          onClick={() => toggle(item)}
        >
          {item.name} <small>{describeItem(item)}</small>
        </button>
      ))}
    </fieldset>
  );
}
