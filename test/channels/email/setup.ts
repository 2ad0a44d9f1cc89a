import { settle } from "../../support/chats.ts";
import { startHeddle } from "../../support/heddle.ts";
import { ADA, startMail } from "../../support/mail/index.ts";

const TEAM = { trust: { trusted: ["email:*@acme.example"] } };

/** Heddle with its own mailbox. Ada is an admin, and everyone at acme.example is trusted. */
export async function startWithMail(settings = {}, given?) {
  const mail = given ?? (await startMail());
  const heddle = await startHeddle({ ...mail.env, HEDDLE_ADMINS: `email:${ADA}`, ...settings });
  await heddle.setPolicy(TEAM);
  heddle.model.script = () => "Because.";
  const settled = async () => {
    await settle(heddle, mail);
    await mail.delivered();
  };
  const answers = async (address = ADA) => (await mail.inbox(address)).map(({ text }) => text.trim());
  return { ...heddle, mail, settled, answers };
}

export const headerOf = ({ headers }, name) => headers.find(({ key }) => key === name)?.value;
