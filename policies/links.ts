import { z } from "zod";
import { namesChat } from "./chats.ts";
import { oneOrMore, patternWithChannel } from "./patterns.ts";
import type { Member } from "./spaces.ts";

/**
 * Nobody but its owner can read the logs of any of these, or run a script on its pages. That leaves out
 * `*.readthedocs.io`, `*.github.io` and `docs.rs`, and is why some have a path.
 */
const WELL_KNOWN = `
  developer.mozilla.org docs.github.com git-scm.com/docs rfc-editor.org/rfc man7.org/linux stackoverflow.com/questions
  nodejs.org npmjs.com/package docs.npmjs.com typescriptlang.org/docs typescriptlang.org/tsconfig react.dev
  nextjs.org/docs docs.python.org peps.python.org pypi.org/project docs.djangoproject.com go.dev/doc go.dev/ref
  pkg.go.dev doc.rust-lang.org crates.io/crates docs.oracle.com kotlinlang.org/docs learn.microsoft.com
  docs.ruby-lang.org rubygems.org/gems guides.rubyonrails.org php.net/manual en.cppreference.com postgresql.org/docs
  redis.io/docs docs.docker.com kubernetes.io/docs docs.aws.amazon.com cheatsheetseries.owasp.org cwe.mitre.org`
  .trim()
  .split(/\s+/);

const SITE = /^(?:\*\.)?[a-z\d-]+(?:\.[a-z\d-]+)*(?::\d+)?(?:\/[\w.~-]+)*\/?$/i;

const site = z.string().max(200).regex(SITE, "write a site such as wiki.acme.com, *.acme.com or acme.com/docs");

const inPlaces = z.strictObject({
  place: oneOrMore(patternWithChannel).describe(
    "Such as `github:acme/*` or `slack:#api`. A wildcard never matches a DM.",
  ),
  sites: oneOrMore(z.union([site, z.literal("*")])).describe("Further sites for these Places. `*` is every site."),
});

export const linksSchema = z.strictObject({
  sites: z
    .array(site)
    .max(500)
    .default([])
    .describe("Sites of your own, such as `wiki.acme.com`, `*.acme.com` or `acme.com/docs`."),
  places: z.array(inPlaces).max(500).default([]).describe("Sites that may be linked to in some Places only."),
  well_known: z
    .array(site)
    .max(500)
    .default(WELL_KNOWN)
    .describe("Public documentation and package sites. An address there may have only a plain query, such as `?q=`."),
});

export type Links = z.infer<typeof linksSchema>;

export const ownSitesIn = ({ sites, places }: Links, member?: Member): string[] => [
  ...sites,
  ...places.flatMap((each) => (member && namesChat(each.place, member) ? each.sites : [])),
];
