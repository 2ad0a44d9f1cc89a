const plain = (name: string) => name.normalize("NFKD").replace(/\p{M}/gu, "").trim().replace(/^@/, "").toLowerCase();

/** Those who have this name, whatever its case and accents. With none, those whose name begins with these words. */
export function bestNamed<Person>(
  given: string,
  people: Person[],
  namesOf: (person: Person) => (string | undefined)[],
) {
  const wanted = plain(given);
  const having = (fits: (name: string) => boolean) =>
    people.filter((person) => namesOf(person).some((name) => name && fits(plain(name))));
  const exact = having((name) => name === wanted);
  return exact.length > 0 ? exact : having((name) => name.startsWith(`${wanted} `));
}
