"use client";

import { Anchor, type AnchorProps, Button, type ButtonProps } from "@mantine/core";
import NextLink from "next/link";
import type { ComponentProps, ReactNode } from "react";

/** Every page is live data, so fetching one ahead would only load the server. */
export const Link = (props: ComponentProps<typeof NextLink>) => <NextLink prefetch={false} {...props} />;

type To = { href: string; title?: string; children: ReactNode };

export const TextLink = (props: AnchorProps & To) => <Anchor component={Link} inherit {...props} />;

export const LinkButton = (props: ButtonProps & To) => <Button component={Link} variant="default" {...props} />;

/** To another site. An address from outside that is not a web address stays text. */
export function OutLink({ href, children }: { href?: string | null; children: ReactNode }) {
  if (!href || !/^(?:https?:\/\/|mailto:)/i.test(href)) return children;
  return (
    <Anchor href={href} target="_blank" rel="noreferrer" inherit>
      {children}
    </Anchor>
  );
}

export const TalkButton = () => <LinkButton href="/threads">Talk to Heddle</LinkButton>;
