/** A person's request that cannot be met. Its message is for them, and names the cause. */
export class Refusal extends Error {
  override readonly name = "Refusal";

  constructor(
    readonly kind: "invalid" | "not_found" | "forbidden" | "conflict",
    message: string,
  ) {
    super(message);
  }
}
