/** Ends a Run short of its result. Its message is a clause for whoever asked. */
export class Halt extends Error {
  override readonly name = "Halt";

  constructor(
    reason: string,
    readonly advice?: string,
  ) {
    super(reason);
  }
}
