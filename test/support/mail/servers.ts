import { execFileSync, spawn } from "node:child_process";
import { chmodSync, chownSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { userInfo } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { asChild, tieToThisProcess } from "../../../apps/bot/supervisor/child.ts";
import { findFreePort } from "../free-port.ts";

export const PASSWORD = "an app/pass#word@?%";
export const ACCESS_TOKEN = "an-access-token";

const idOf = (flag, user) => execFileSync("id", [flag, user], { encoding: "utf8" }).trim();

/** Neither server runs as root, so they behave alike whoever runs the tests. */
const user = process.getuid() === 0 ? "nobody" : userInfo().username;
const [uid, gid, group] = [Number(idOf("-u", user)), Number(idOf("-g", user)), idOf("-gn", user)];

/** Dovecot 2.4 renamed most of the settings that are needed here. */
function dovecotConfig(folder, port, tokenInfo) {
  const isOld = execFileSync("/usr/sbin/dovecot", ["--version"], { encoding: "utf8" }).startsWith("2.3");
  writeFileSync(`${folder}/oauth.conf`, `tokeninfo_url = ${tokenInfo}\nusername_attribute = email\n`);
  const old = `
disable_plaintext_auth = no
mail_location = maildir:${folder}/mail/%u
passdb {
  driver = oauth2
  mechanisms = xoauth2
  args = ${folder}/oauth.conf
}
passdb {
  driver = passwd-file
  mechanisms = plain login
  args = ${folder}/passwords
}
userdb {
  driver = static
  args = uid=${uid} gid=${gid} home=${folder}/mail/%u allow_all_users=yes
}`;
  const current = `
auth_allow_cleartext = yes
mail_driver = maildir
mail_path = ${folder}/mail/%{user}
oauth2 {
  tokeninfo_url = ${tokenInfo}
  username_attribute = email
}
passdb passwd-file {
  passwd_file_path = ${folder}/passwords
}
userdb static {
  allow_all_users = yes
  fields {
    uid = ${uid}
    gid = ${gid}
    home = ${folder}/mail/%{user}
  }
}`;
  return `${isOld ? "" : "dovecot_config_version = 2.4.0\ndovecot_storage_version = 2.4.0"}
base_dir = ${folder}/run
state_dir = ${folder}/state
log_path = ${folder}/dovecot.log
protocols = imap
listen = 127.0.0.1
ssl = no
auth_mechanisms = plain login xoauth2
auth_failure_delay = 0
default_internal_user = ${user}
default_internal_group = ${group}
default_login_user = ${user}
first_valid_uid = 1
mail_max_userip_connections = 200
service anvil {
  chroot =
  unix_listener anvil-auth-penalty {
    mode = 0
  }
}
service imap-login {
  chroot =
  inet_listener imap {
    port = ${port}
  }
  inet_listener imaps {
    port = 0
  }
}${isOld ? old : current}
`;
}

/** Its one router puts every address in a folder here. It has no transport that speaks SMTP, and asks no DNS. */
const eximConfig = (folder, port) => `
primary_hostname = mail.acme.example
local_interfaces = 127.0.0.1
daemon_smtp_ports = ${port}
spool_directory = ${folder}/spool
log_file_path = ${folder}/exim-%s.log
pid_file_path = ${folder}/exim.pid
exim_user = ${uid}
exim_group = ${gid}
deliver_drop_privilege
keep_environment =
tls_advertise_hosts =
smtp_accept_max = 0
smtp_accept_queue_per_connection = 0
acl_smtp_rcpt = recipient

begin acl
recipient:
  require authenticated = *
  deny local_parts = gone
       message = No such user here
  defer condition = \${if exists{${folder}/busy}}
        message = Too many mails, try again later
  accept control = dkim_disable_verify

begin routers
here:
  driver = accept
  transport = maildir

begin transports
maildir:
  driver = appendfile
  directory = \${lookup{$local_part@$domain}dsearch,ret=full{${folder}/mail}{$value}{${folder}/mail/elsewhere}}
  maildir_format
  envelope_to_add
  return_path_add
  mode = 0666
  mode_fail_narrower = false

begin authenticators
plain:
  driver = plaintext
  public_name = PLAIN
  server_prompts = :
  server_condition = \${if eq{$auth3}{${PASSWORD}}}
token:
  driver = plaintext
  public_name = XOAUTH2
  server_condition = \${if match{$auth1}{auth=Bearer ${ACCESS_TOKEN}}}
`;

const listens = (port) =>
  new Promise((resolve) => {
    const socket = connect(port, "127.0.0.1").on("error", () => resolve(false));
    socket.once("data", () => resolve(Boolean(socket.destroy())));
  });

async function run(program, args, port) {
  const server = spawn(`/usr/sbin/${program}`, args, {
    uid,
    gid,
    cwd: "/",
    env: {},
    stdio: ["ignore", "ignore", "pipe"],
  });
  tieToThisProcess(server);
  const child = asChild(server, "SIGTERM", 5000);
  let [log, isOver] = ["", false];
  server.stderr.on("data", (text) => (log += text));
  void child.ended.then(() => (isOver = true));
  while (!(await listens(port))) {
    if (isOver) throw new Error(`${program} did not start:\n${log}`);
    await sleep(20);
  }
  return child;
}

/** Dovecot and Exim on loopback, over one folder of Maildirs. `tokenInfo` is where Dovecot checks an OAuth token. */
export async function startServers(accounts: string[], tokenInfo: string) {
  // Not the system's folder for these, which another user may be unable to reach, and whose path may be too long for a socket.
  const folder = mkdtempSync("/tmp/heddle-mail-");
  const own = (path) => chownSync(path, uid, gid);
  chmodSync(folder, 0o755);
  own(folder);

  function maildirOf(address) {
    const home = join(folder, "mail", address);
    for (const path of [join(folder, "mail"), home, ...["new", "cur", "tmp"].map((name) => join(home, name))]) {
      mkdirSync(path, { recursive: true });
      own(path);
    }
    return home;
  }

  for (const address of accounts) maildirOf(address);
  const [imapPort, smtpPort] = [await findFreePort(), await findFreePort()];
  writeFileSync(`${folder}/passwords`, accounts.map((address) => `${address}:{PLAIN}${PASSWORD}\n`).join(""));
  writeFileSync(`${folder}/dovecot.conf`, dovecotConfig(folder, imapPort, tokenInfo));
  writeFileSync(`${folder}/exim.conf`, eximConfig(folder, smtpPort), { mode: 0o644 });
  const startImap = () => run("dovecot", ["-F", "-c", `${folder}/dovecot.conf`], imapPort);
  const exim = ["-C", `${folder}/exim.conf`, "-bdf", "-q10s"];
  const smtp = await run("exim4", exim, smtpPort);
  let imap = await startImap().catch((error) => smtp.stop().then(() => Promise.reject(error)));

  return {
    folder,
    imapPort,
    smtpPort,
    maildirOf,
    /** Ends every IMAP connection, and does `meanwhile` while no server runs. */
    async restartImap(meanwhile) {
      await imap.stop();
      await meanwhile?.();
      imap = await startImap();
    },
    async stop() {
      await Promise.all([imap.stop(), smtp.stop()]);
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
