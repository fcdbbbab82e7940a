// Ranks rows for a task in plain words. Any word may match; a word that no row has is taken for a slip.
window.skillsRanking = (rows, rareWords) => {
  const BOOSTS = { name: 3, labels: 1.5, text: 1, topics: 0.4 };
  const WEIGHTS = { recommended: 1.6, deprecated: 0.2, command: 0.6 };
  const IN_THE_TEXT = 0.6; // against a word of the description

  const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  const words = (text) => fold(text).match(/[\p{L}\p{N}]+/gu) ?? [];
  const stems = new Map();

  function stem(word) {
    const known = stems.get(word);
    if (known !== undefined) return known;
    const token = lunr.stopWordFilter(new lunr.Token(word));
    return stems.set(word, token ? lunr.stemmer(token).toString() : null).get(word);
  }

  const names = rows.map((row) => words(row.name).join("-"));
  let index;

  function fields({ name, text, topics, facets }) {
    const labels = ["tag", "category", "plugin", "source"].flatMap((facet) => facets[facet] ?? []).join(" ");
    const written = { name, labels, text, topics };
    return Object.keys(BOOSTS).map((field) => words(written[field]).map(stem).filter(Boolean));
  }

  function scores(term, editDistance) {
    index ??= window.skillsTerms(rows.map(fields), Object.values(BOOSTS));
    return index(editDistance ? { term, editDistance } : { term });
  }

  // The rows whose text has a word that few others have.
  function inTheText(term) {
    const lines = /^[a-z]{3,}$/.test(term) ? rareWords.matchAll(`\\n(${term.replace(/.$/, "")}[a-z]*):(.*)`) : [];
    const numbers = new Set([...lines].flatMap(([, word, listed]) => (stem(word) === term ? listed.split(",") : [])));
    const score = IN_THE_TEXT * Math.log(1 + rows.length / numbers.size);
    return rows.flatMap((row, at) => (numbers.has(String(row.number)) ? [[at, score]] : []));
  }

  // The rows that hold a word; else those with a word that it starts, nearly is, or lies in.
  function matches(word, isLast) {
    const term = stem(word) ?? word;
    const exact = scores(term);
    const started = isLast || !exact.length ? scores(`${word}*`) : [];
    const described = [...started.map(([row, score]) => [row, score * (exact.length ? 0.3 : 0.8)]), ...exact];
    const mentioned = inTheText(term);
    if (described.length || mentioned.length > 1) return [...mentioned, ...described];
    return [...mentioned, ...nearly(word, term)];
  }

  function nearly(word, term) {
    const slips = term.length < 4 ? [] : term.length < 8 ? [1] : [1, 2];
    for (const editDistance of slips) {
      const near = [...scores(term, editDistance), ...scores(word, editDistance)];
      if (near.length) return near;
    }
    return /[a-z]/.test(word) && word.length < 4 ? [] : scores(`*${word}*`);
  }

  function weight({ facets }) {
    return (WEIGHTS[facets.state?.[0]] ?? 1) * (WEIGHTS[facets.kind[0]] ?? 1);
  }

  // The best first. A row that has more of the words beats one that has a single word often.
  function rank(text) {
    const typed = words(text);
    const telling = [...new Set(typed.some(stem) ? typed.filter(stem) : typed)];
    const totals = new Map();
    for (const word of telling) {
      for (const [row, score] of new Map(matches(word, word === typed.at(-1)))) {
        const [sum, count] = totals.get(row) ?? [0, 0];
        totals.set(row, [sum + score, count + 1]);
      }
    }
    const ranked = new Map([...totals].map(([row, [sum, count]]) => [row, sum * Math.sqrt(count)]));
    names.forEach((name, row) => name === typed.join("-") && ranked.set(row, 1000));
    return byScore([...ranked].map(([row, score]) => [row, score * weight(rows[row])]));
  }

  // For words that match nothing: the names that share the most pairs of letters with them.
  function nearest(text) {
    const pairs = (name) => new Set([...name].map((_, at) => name.slice(at, at + 2)));
    const wanted = pairs(words(text).join("-"));
    const likeness = (own) => [...own].filter((pair) => wanted.has(pair)).length / (own.size + wanted.size);
    return byScore(names.map((name, row) => [row, likeness(pairs(name))]));
  }

  function byScore(scored) {
    return scored.sort((one, other) => other[1] - one[1] || one[0] - other[0]).map(([row]) => rows[row]);
  }

  return { rank, nearest };
};
