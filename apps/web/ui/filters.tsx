"use client";

import { Anchor, Button, Group, NativeSelect, Text, TextInput } from "@mantine/core";
import { usePathname, useRouter, useSearchParams } from "next/navigation";
import { type ComponentProps, type ReactNode, useEffect, useState } from "react";
import type { Cut } from "../../../workers/operations/paging.ts";
import { Empty } from "./empty.tsx";
import { type Options, optionsOf, sending } from "./form.ts";
import { Link, LinkButton, TextLink } from "./link.tsx";

type Field = {
  name: string;
  label: string;
  /** Makes it a choice, whose first option, `all`, filters nothing. */
  options?: Options;
  all?: string;
  placeholder?: string;
  /** Takes a day, or a word or two. */
  size?: "date" | "short";
};

/** The address of this page with some parameters changed. An empty one is dropped. */
function useAddress() {
  const [path, params] = [usePathname(), useSearchParams()];
  return (changes: Record<string, string>) => {
    const kept = Object.entries({ ...Object.fromEntries(params), ...changes }).filter(([, value]) => value);
    return kept.length > 0 ? `${path}?${new URLSearchParams(kept)}` : path;
  };
}

/** It follows the address without being made anew, which would lose the keyboard's place. */
function Filter({ name, label, options, all = "All", placeholder, size, applied }: Field & { applied: string }) {
  const [value, setValue] = useState(applied);
  useEffect(() => setValue(applied), [applied]);
  const shared = { name, label, value, labelProps: { fz: "xs", c: "dimmed" } };
  const narrow = { flex: { base: "1 1 40%", xs: "none" } };
  return options ? (
    <NativeSelect
      {...shared}
      {...narrow}
      maw={{ xs: 220 }}
      data={[{ value: "", label: all }, ...optionsOf(options)]}
      onChange={({ currentTarget }) => {
        setValue(currentTarget.value);
        currentTarget.form?.requestSubmit();
      }}
    />
  ) : (
    <TextInput
      {...shared}
      {...(size ? { ...narrow, w: { xs: 150 } } : { flex: "1 1 14rem", maw: 420 })}
      placeholder={placeholder}
      type={size === "date" ? "date" : "text"}
      onChange={({ currentTarget }) => setValue(currentTarget.value)}
    />
  );
}

/** Filters live in the address. A change goes back to the first page. */
export function Filters({ fields: given }: { fields: Field[] }) {
  const [router, params, address] = [useRouter(), useSearchParams(), useAddress()];
  const valueOf = (name: string) => params.get(name) ?? "";
  const fields = given.filter(({ name, options }) => !options || optionsOf(options).length > 0 || valueOf(name));
  if (fields.length === 0) return null;
  const cleared = Object.fromEntries(fields.map(({ name }) => [name, ""]));

  function apply(form: HTMLFormElement) {
    const chosen = Object.fromEntries(new FormData(form)) as Record<string, string>;
    // A day is the reader's, as the times on the page are.
    const hasDay = fields.some(({ name, size }) => size === "date" && chosen[name]);
    const zone = hasDay ? Intl.DateTimeFormat().resolvedOptions().timeZone : "";
    router.push(address({ ...chosen, zone, before: "" }));
  }

  return (
    <form onSubmit={sending(apply)}>
      <Group gap="xs" align="flex-end">
        {fields.map((field) => (
          <Filter key={field.name} {...field} applied={valueOf(field.name)} />
        ))}
        {fields.some(({ options }) => !options) && (
          <Button type="submit" variant="default">
            Apply
          </Button>
        )}
        {fields.some(({ name }) => valueOf(name)) && (
          <LinkButton href={address({ ...cleared, zone: "", before: "" })} variant="subtle">
            Clear
          </LinkButton>
        )}
      </Group>
    </form>
  );
}

/** `next` is the value of the parameter `before` on the next page, where there is one. */
export function Pager({ next }: { next?: string | number | null }) {
  const [params, address] = [useSearchParams(), useAddress()];
  if (next == null && !params.has("before")) return null;
  return (
    <Group gap="xs" justify="flex-end">
      {params.has("before") && <LinkButton href={address({ before: "" })}>First page</LinkButton>}
      {next != null && <LinkButton href={address({ before: String(next) })}>Next page</LinkButton>}
    </Group>
  );
}

/** Says that a list is cut, as in “Only the 20 latest are shown”, where `which` is “latest”. */
export function More({ cut, which }: { cut?: Cut; which: string }) {
  const address = useAddress();
  if (!cut) return null;
  return (
    <Text c="dimmed" fz="xs">
      Only the {cut.shown.toLocaleString("en")} {which} are shown.{" "}
      {cut.more && (
        <Anchor component={Link} href={address({ more: String(cut.more) })} scroll={false} inherit underline="always">
          Show more
        </Anchor>
      )}
    </Text>
  );
}

/** A link to this page with some parameters changed, from its first page on. */
export function Narrower({ to, children }: { to: Record<string, string>; children: ReactNode }) {
  return <TextLink href={useAddress()({ ...to, before: "" })}>{children}</TextLink>;
}

type NothingProps = ComponentProps<typeof Empty> & { besides?: string; hasNext?: boolean };

/** An empty list, which is either filtered to nothing or has had nothing yet. The parameter `besides` is no filter. */
export function Nothing({ besides, hasNext, ...empty }: NothingProps) {
  const [path, params] = [usePathname(), useSearchParams()];
  if (hasNext) return <Empty title="Nothing matches so far">The next page searches further back.</Empty>;
  if (params.get("before")) return <Empty title="There are no more" />;
  if (![...params].some(([name, value]) => value && name !== besides && name !== "more")) return <Empty {...empty} />;
  return (
    <Empty title="Nothing matches" action={<LinkButton href={path}>Show all</LinkButton>}>
      Try fewer filters.
    </Empty>
  );
}
