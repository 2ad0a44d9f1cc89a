/** Holds each value for a while. Callers share a load that is under way, and a failure is not kept. */
export class Cache<Value> {
  readonly #entries = new Map<string, { value: Promise<Value>; expiresAt: number }>();

  constructor(private readonly ttlMs: number) {}

  get(key: string, load: () => Promise<Value>): Promise<Value> {
    // Entries expire in the order that they were made.
    for (const [oldest, { expiresAt }] of this.#entries) {
      if (expiresAt > Date.now()) break;
      this.#entries.delete(oldest);
    }
    const held = this.#entries.get(key);
    if (held) return held.value;

    const value = load();
    this.#entries.set(key, { value, expiresAt: Date.now() + this.ttlMs });
    value.catch(() => this.forget(key));
    return value;
  }

  forget(key: string): void {
    this.#entries.delete(key);
  }
}
