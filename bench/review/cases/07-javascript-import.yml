written_by: a model
title: Import contacts concurrently
files:
  package.json: |
    { "name": "crm", "type": "module", "dependencies": { "csv-parse": "^5.5.0", "pg": "^8.11.0" } }
  lib/contacts.js: |
    import pg from "pg";

    const pool = new pg.Pool({ max: 10 });

    export async function saveContact(accountId, { email, name }) {
      if (!email?.includes("@")) throw new Error(`Not an address: ${email}`);
      await pool.query(
        "INSERT INTO contacts (account_id, email, name) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
        [accountId, email, name],
      );
    }
  lib/import-job.js: |
    import { readFile, unlink } from "node:fs/promises";
    import { parse } from "csv-parse/sync";
    import { saveContact } from "./contacts.js";

    export async function importContacts({ accountId, upload }) {
      const rows = parse(await readFile(upload), { columns: true, skip_empty_lines: true });
      const failures = [];
      for (const row of rows) {
        try {
          await saveContact(accountId, row);
        } catch (error) {
          failures.push({ email: row.email, reason: error.message });
        }
      }
      if (failures.length === 0) await unlink(upload);
      return { imported: rows.length - failures.length, failures };
    }
change:
  lib/import-job.js:
    - { replace: "for (const row of rows) {", with: "rows.forEach(async (row) => {" }
    - { replace: "    }\n  }\n", with: "    }\n  });\n" }
defects:
  - about: forEach does not wait, so the upload is deleted and success reported before any row is saved
    at: [{ path: lib/import-job.js, code: "rows.forEach(async" }, { path: lib/import-job.js, code: "await unlink" }]
    words: [await, wait for, promise]
