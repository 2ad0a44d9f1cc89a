/** Tokenisers give English about four bytes a token, code about three, and a CJK character (three bytes) about one. */
const BYTES_PER_TOKEN = 3;

/** A cheap guess that needs no tokeniser, and errs high for prose. */
export const estimateTokens = (text: string): number => Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
