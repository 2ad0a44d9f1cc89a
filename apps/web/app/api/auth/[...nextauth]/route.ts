import type { NextRequest } from "next/server";
import NextAuth from "next-auth";
import { decode, encode, type JWTOptions } from "next-auth/jwt";
import { handover } from "@/server/visit.ts";

/** A browser's cookie is its pass, as it is. OAuth's own short-lived cookies come with a salt, and are sealed as usual. */
const jwt: Partial<JWTOptions> = {
  encode: (given) => (given.salt ? encode(given) : (given.token?.sub ?? "")),
  decode: (given) => (given.salt ? decode(given) : { sub: given.token }),
};

async function answer(request: NextRequest, context: { params: Promise<{ nextauth: string[] }> }) {
  return (await NextAuth(request, context, { ...(await handover()).auth, jwt })) as Response;
}

export { answer as GET, answer as POST };
