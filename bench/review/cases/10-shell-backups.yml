written_by: a model
title: Compress database backups
files:
  ops/backup.sh: |
    #!/usr/bin/env bash
    set -eu

    folder=${BACKUP_FOLDER:-/var/backups/app}
    target="$folder/app-$(date -u +%Y%m%dT%H%M%S).sql"

    pg_dump --no-owner "$DATABASE_URL" > "$target.part"
    mv "$target.part" "$target"

    find "$folder" -name 'app-*' -mtime +7 -delete
    echo "Wrote $target"
  ops/restore.sh: |
    #!/usr/bin/env bash
    set -euo pipefail

    folder=${BACKUP_FOLDER:-/var/backups/app}
    latest=$(find "$folder" -name 'app-*.sql' | sort | tail -n 1)

    psql --single-transaction --set ON_ERROR_STOP=1 "$DATABASE_URL" < "$latest"
    echo "Restored $latest"
  ops/crontab: |
    15 2 * * * /opt/app/ops/backup.sh
change:
  ops/backup.sh:
    - { replace: '.sql"', with: '.sql.gz"' }
    - { replace: '"$DATABASE_URL" >', with: '"$DATABASE_URL" | gzip -6 >' }
defects:
  - about: with no pipefail a failed dump passes for a backup, and the good ones are pruned
    at: [{ path: ops/backup.sh, code: "| gzip" }, { path: ops/backup.sh, code: "set -eu" }]
    words: [pipefail, exit status, exit code]
  - about: restore.sh looks only for .sql, so it restores a stale backup or none
    at: [{ path: ops/backup.sh, code: ".sql.gz" }, { path: ops/restore.sh, code: "app-*.sql" }]
    words: [restore.sh, restore script]
