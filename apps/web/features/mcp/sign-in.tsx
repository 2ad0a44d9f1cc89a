"use client";

import { Button, type ButtonProps } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { useAction } from "@/ui/index.ts";

/** A script goes there, and no form, since the content security policy lets no form lead to another site. */
export function useSignIn() {
  // Quietly, or the refresh of this page would race the leaving of it.
  const { run, isBusy } = useAction("mcp.beginSignIn", { quiet: true });
  async function signIn(name: string): Promise<void> {
    const outcome = await run({ name });
    if (outcome.ok) window.location.assign(outcome.result.url);
    else notifications.show({ message: outcome.message, color: "red", autoClose: false });
  }
  return { signIn, isBusy };
}

export function SignInButton({ name, ...button }: ButtonProps & { name: string }) {
  const { signIn, isBusy } = useSignIn();
  return <Button size="xs" {...button} loading={isBusy} onClick={() => void signIn(name)} />;
}
