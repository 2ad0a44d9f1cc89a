import { createHash, createPrivateKey, createPublicKey, sign, verify } from "node:crypto";
import type { Secret } from "../config/secret.ts";

/** What comes before the 32 bytes of an Ed25519 key in PKCS #8. */
const PKCS8_HEAD = Buffer.from("302e020100300506032b657004220420", "hex");

/** Keys and signatures are written in base64url. */
type SigningKey = { key: string; sign(message: string): string };

export type Certified = { key: string; signer: string; root: string; certificate: string };

export type Keys = { root: SigningKey; of(signer: string): SigningKey & { certified: Certified } };

export const signerOf = ({ role }: { role?: { name: string } }): string => (role ? `role:${role.name}` : "people");

/** What is signed. Each begins with its own words, so that no signature can pass for another kind. */
export const STATEMENTS = {
  key: ({ signer, key }: Pick<Certified, "signer" | "key">) => `heddle audit key ${signer} ${key}`,
  entry: (hash: string) => `heddle audit entry ${hash}`,
  end: ({ count, hash, at }: { count: number; hash: string; at: string }) => `heddle audit end ${count} ${hash} ${at}`,
};

function keyFrom(seed: Buffer): SigningKey {
  const privateKey = createPrivateKey({ key: Buffer.concat([PKCS8_HEAD, seed]), format: "der", type: "pkcs8" });
  return {
    key: String(createPublicKey(privateKey).export({ format: "jwk" }).x),
    sign: (message) => sign(null, Buffer.from(message), privateKey).toString("base64url"),
  };
}

export function deriveKeys(secret: Secret): Keys {
  const root = keyFrom(secret("audit root"));
  const known = new Map<string, ReturnType<Keys["of"]>>();
  function certify(signer: string) {
    const own = keyFrom(secret(`audit signer ${signer}`));
    const certificate = root.sign(STATEMENTS.key({ signer, key: own.key }));
    const certified = { ...own, certified: { key: own.key, signer, root: root.key, certificate } };
    known.set(signer, certified);
    return certified;
  }
  return { root, of: (signer) => known.get(signer) ?? certify(signer) };
}

export function isSignedBy(key: string, message: string, signature: string): boolean {
  const publicKey = { key: { kty: "OKP", crv: "Ed25519", x: key }, format: "jwk" } as const;
  return verify(null, Buffer.from(message), publicKey, Buffer.from(signature, "base64url"));
}

export const fingerprintOf = (key: string): string =>
  createHash("sha256").update(Buffer.from(key, "base64url")).digest("hex");
