// Callbacks, each of which may throw without harm to the others or to the client's counts.

export class Listeners<Value> {
  readonly #all = new Set<(value: Value) => void>();
  readonly #news: Value[] = [];

  /** Returns a function that removes it. */
  add(listener: (value: Value) => void): () => void {
    const entry = (value: Value) => listener(value);
    this.#all.add(entry);
    return () => void this.#all.delete(entry);
  }

  /** If a listener causes news, as by closing the client, all hear the older news first. */
  tell(value: Value): void {
    if (this.#news.push(value) > 1) return;
    for (const each of this.#news) this.#tellAll(each);
    this.#news.length = 0;
  }

  #tellAll(value: Value): void {
    for (const listener of [...this.#all]) {
      try {
        if (this.#all.has(listener)) listener(value);
      } catch (error) {
        queueMicrotask(() => {
          throw error;
        });
      }
    }
  }
}
