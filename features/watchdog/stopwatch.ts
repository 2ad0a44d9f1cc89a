/** Times conditions over rounds of checks. One that a round does not ask about begins again. */
export class Stopwatch {
  #before = new Map<string, number>();
  #current = new Map<string, number>();
  #now = 0;

  /** @param maxGapMs After a longer gap between rounds, such as a machine's sleep, every condition begins again. */
  constructor(private readonly maxGapMs: number) {}

  nextRound(now = Date.now()): void {
    this.#before = now - this.#now > this.maxGapMs ? new Map<string, number>() : this.#current;
    this.#current = new Map();
    this.#now = now;
  }

  hasLasted(condition: string, ms: number): boolean {
    const since = this.#before.get(condition) ?? this.#now;
    this.#current.set(condition, since);
    return this.#now - since >= ms;
  }
}
