// Which rows hold a term, scored by BM25. lunr finds the terms that a pattern or a slip stands for. Its own index would
// take a second to build at 5,000 rows.
window.skillsTerms = (rows, boosts) => {
  const [K1, B] = [1.2, 0.75];
  const places = new Map(); // for each term, the fields that hold it
  const lengths = boosts.map(() => 0);
  rows.forEach((fields, row) => {
    fields.forEach((terms, field) => {
      const place = { row, field, terms };
      lengths[field] += terms.length;
      for (const term of terms) {
        const known = places.get(term) ?? places.set(term, []).get(term);
        if (known.at(-1) !== place) known.push(place);
      }
    });
  });
  let vocabulary;

  function expand(clause) {
    if (!clause.editDistance && !clause.term.includes("*")) return places.has(clause.term) ? [clause.term] : [];
    vocabulary ??= lunr.TokenSet.fromArray([...places.keys()].sort());
    return vocabulary.intersect(lunr.TokenSet.fromClause(clause)).toArray();
  }

  // Pairs of a row and its score. The clause has a `term`, which may hold `*`, and perhaps an `editDistance`.
  return (clause) => {
    const found = expand(clause);
    const scores = new Map();
    for (const term of found) {
      const holders = places.get(term);
      const rarity = Math.log(1 + Math.abs((rows.length - holders.length + 0.5) / (holders.length + 0.5)));
      for (const { row, field, terms } of holders) {
        const times = terms.filter((one) => one === term).length;
        const length = (terms.length * rows.length) / lengths[field];
        const score = (boosts[field] * rarity * (K1 + 1) * times) / (K1 * (1 - B + B * length) + times);
        scores.set(row, (scores.get(row) ?? 0) + score / Math.sqrt(found.length));
      }
    }
    return [...scores];
  };
};
