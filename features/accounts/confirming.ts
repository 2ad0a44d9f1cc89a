import type { Tx } from "../../core/database/store.ts";
import { type Origin, say } from "../../core/effects/effects.ts";
import { nameOf, personOf } from "../../core/people/accounts.ts";
import { codeSpan, oneLine, paragraphs } from "../../core/text.ts";

export const showAccount = (actor: string, name: string): string =>
  name === actor ? codeSpan(actor) : `${codeSpan(actor)} (named ${codeSpan(oneLine(name, 60))})`;

export const linkedWith = (other: string): string => `Linked with ${codeSpan(other)}. \`unlink ${other}\` undoes it.`;

/** The button says `link <other>`, so nobody agrees without naming whom to. */
export async function askToConfirm(tx: Tx, origin: Origin, other: string, advice: string): Promise<void> {
  const [, ...more] = (await personOf(tx.db, other)).accounts;
  const also = more.length > 0 ? `, who is also ${more.map(codeSpan).join(", ")}` : "";
  const text = paragraphs(
    `**Are you ${showAccount(other, await nameOf(tx.db, other))}${also}?** Linking gives that account all your access, and lets it read our DMs.`,
    advice,
  );
  await say(tx, origin, { kind: "message", text, buttons: [{ label: "That is me", command: `link ${other}` }] });
}
