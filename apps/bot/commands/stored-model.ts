import { existsSync } from "node:fs";
import { join } from "node:path";
import { readSecret } from "../../../core/config/secret.ts";
import type { Environment } from "../../../core/config/settings.ts";
import { addedBy, fixedBy } from "../connections/catalogue.ts";
import type { Values } from "../connections/stored.ts";
import { readSettings } from "../settings.ts";

/** The model that was chosen in the console of this user's Heddle, where the environment says nothing of one. */
export async function storedModel(env: Environment): Promise<Values> {
  if (fixedBy(env, "model").some((setting) => !setting.endsWith("_TOKENS"))) return {};
  const { HEDDLE_HOME, HEDDLE_SECRET_KEY, DATABASE_URL } = env;
  const { home, secretKey } = readSettings({ HEDDLE_HOME, HEDDLE_SECRET_KEY });
  // With no secret there is no Heddle here, and a DATABASE_URL is some other program's.
  if (!secretKey && !existsSync(join(home, "secret.key"))) return {};

  const settings = readSettings({ HEDDLE_HOME, HEDDLE_SECRET_KEY, DATABASE_URL });
  const [{ hasData, withDatabase }, { withConnection }, { unseal }] = await Promise.all([
    import("../backup/reach.ts"),
    import("../../../core/database/migrate.ts"),
    import("../../../core/secrets/seal.ts"),
  ]);
  if (!hasData(settings)) return {};
  const read = `SELECT name, sealed FROM "StoredSettings" WHERE name = 'model'`;
  const { rows } = await withDatabase(settings, (url) =>
    withConnection(url, (client) => client.query<Parameters<typeof unseal>[1]>(read)),
  );
  return rows[0] ? addedBy(env, "model", unseal(readSecret(settings), rows[0])) : {};
}
