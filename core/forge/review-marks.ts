/** The name of a review's check run, by which a branch's rules can require it. */
export const CHECK_NAME = "Heddle review";

const MARK = /^<!-- finding:(fnd_[a-z\d]+) -->/;

/** Starts a finding's comment, so that a reply or a reaction can be traced to it. */
export const findingMark = (id: string): string => `<!-- finding:${id} -->`;

/** Only for Heddle's own comments: anyone can type a mark. */
export const findingIn = (text: string): string | undefined => MARK.exec(text)?.[1];

/** Marks what code wrote in a description, which no later rewriting of it changes. */
export const asRecord = (text: string): string => `<!-- record -->\n${text}\n\n<!-- /record -->`;
