/** Words that say nothing of a topic. Those of other languages are indexed, and count for little by being common. */
export const STOP_WORDS = new Set(
  `a about after again all also am an and any are as at be because been before being between both but by can could did
  do does doing done during each for from had has have having he her here hers herself him himself his how i if in into
  is it its itself just me might more most must my myself no nor not of on or other our ours ourselves she should so
  some such than that the their theirs them themselves then there these they this those through to too until us very
  was we were what when where which while who whom whose why will with would you your yours yourself`.split(/\s+/),
);

/** Forms that no stemmer can trace, each after its base. */
const IRREGULAR = `become became, begin began begun, break broke broken, bring brought, build built, buy bought,
  catch caught, child children, choose chose chosen, come came, draw drew drawn, drink drank drunk, drive drove driven,
  eat ate eaten, fall fell fallen, feel felt, fight fought, find found, fly flew flown, forget forgot forgotten,
  freeze froze frozen, get got gotten, give gave given, go goes went gone, grow grew grown, hang hung, hear heard,
  hide hid hidden, hold held, index indices, keep kept, know knew known, lead led, learn learnt, lose lost, make made,
  man men, mean meant, meet met, pay paid, person people, rebuild rebuilt, rewrite rewrote rewritten, ride rode ridden,
  run ran, say said, see saw seen, sell sold, send sent, show shown, sing sang sung, sit sat, sleep slept,
  speak spoke spoken, spend spent, stand stood, steal stole stolen, stick stuck, swim swam, take took taken,
  teach taught, tell told, think thought, throw threw thrown, understand understood, wake woke woken, wear wore worn,
  win won, woman women, write wrote written`;

export const BASE_FORMS = new Map(
  IRREGULAR.split(/,\s+/).flatMap((entry) => {
    const [base = "", ...forms] = entry.split(" ");
    return forms.map((form) => [form, base] as const);
  }),
);
