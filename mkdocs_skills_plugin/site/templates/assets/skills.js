// Filtering and copying. Every page reads without it. Skill text is only ever set as text, never as HTML.
// Instant navigation runs this again on each page, so it declares nothing global and wires each element once.
(() => {
  const PAGE_SIZE = 100;
  const FACETS = ["show", "source", "ref", "agent", "status", "kind", "owner", "plugin", "tag"];

  function once(selector, wire) {
    for (const element of document.querySelectorAll(selector)) {
      if (!element.skillsWired) wire(element);
      element.skillsWired = true;
    }
  }

  function wireCopy(button) {
    const label = button.textContent;
    button.hidden = !navigator.clipboard;
    button.addEventListener("click", async (event) => {
      event.preventDefault();
      event.stopPropagation();
      try {
        const response = button.href && (await fetch(button.href));
        if (response && !response.ok) throw new Error(response.statusText);
        const text = response ? await response.text() : button.parentElement.querySelector("pre").textContent;
        await navigator.clipboard.writeText(text);
        button.textContent = "Copied";
        setTimeout(() => (button.textContent = label), 1500);
      } catch {
        if (button.href) location.href = button.href; // a preview opened from disk cannot fetch
      }
    });
  }

  // A preview is served from somewhere other than `site_url`.
  function wireInstall(steps) {
    if (!location.protocol.startsWith("http")) return;
    const site = new URL(".", steps.querySelector("a").href).href.slice(0, -1);
    for (const command of steps.querySelectorAll("pre")) {
      command.textContent = command.textContent.replace(steps.dataset.site, () => site);
    }
  }

  const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

  function readRow(element) {
    const link = element.querySelector(".sk-name");
    return {
      element,
      link,
      href: link.href,
      skill: element.dataset.skill,
      statuses: element.dataset.statuses.split(" "),
      facets: JSON.parse(element.dataset.facets),
      name: fold(link.textContent),
      about: fold(`${element.querySelector(".sk-about").textContent} ${element.dataset.when ?? ""}`),
    };
  }

  // 0 unless every word is there. The name counts for more than the description, and a word's start for more.
  function score(row, words) {
    let total = row.name === words.join("-") ? 100 : 1;
    for (const word of words) {
      const [inName, inAbout] = [row.name.indexOf(word), row.about.indexOf(word)];
      if (inName < 0 && inAbout < 0) return 0;
      if (inName >= 0) total += inName === 0 ? 20 : row.name[inName - 1] === "-" ? 15 : 8;
      if (inAbout >= 0) total += /\w/.test(row.about[inAbout - 1] ?? "") ? 1 : 3;
    }
    return total;
  }

  function wireFinder(finder) {
    const [form, list, more] = ["form", ".sk-rows", ".sk-more"].map((selector) => finder.querySelector(selector));
    const [agents, titles] = [finder.dataset.agents, finder.dataset.titles].map((json) => JSON.parse(json));
    const rows = [...list.children].map(readRow);
    const total = new Set(rows.map((row) => row.skill)).size;
    const selects = new Map();
    let state, shown;

    // Agent and status qualify each other. An agent alone means the skills that it does not ignore.
    function values(row, facet) {
      const [agent, status] = [state.get("agent"), state.get("status")];
      if (facet === "status") return agent ? [row.statuses[agents.indexOf(agent)]] : row.statuses;
      if (facet !== "agent") return row.facets[facet];
      return agents.filter((_, index) => (status ? row.statuses[index] === status : row.statuses[index] !== "ignored"));
    }

    function passes(row, except) {
      const paired = ["agent", "status"];
      return FACETS.every(
        (facet) =>
          !state.get(facet) ||
          facet === except ||
          (paired.includes(facet) && paired.includes(except)) ||
          values(row, facet).includes(state.get(facet)),
      );
    }

    function counts(candidates, facet) {
      const skills = new Map();
      for (const row of candidates) {
        if (!passes(row, facet)) continue;
        for (const value of values(row, facet)) skills.set(value, (skills.get(value) ?? new Set()).add(row.skill));
      }
      return skills;
    }

    function fill(select, facet, skills) {
      const chosen = state.get(facet);
      const names = [...new Set([...skills.keys(), ...(chosen ? [chosen] : [])])].sort();
      const title = (name) => (facet === "agent" && titles[agents.indexOf(name)]) || name;
      const options = names.map((name) => new Option(`${title(name)} (${skills.get(name)?.size ?? 0})`, name));
      select.replaceChildren(new Option(facet === "show" ? "Everything" : `Any ${facet}`, ""), ...options);
      select.value = chosen ?? "";
      select.classList.toggle("sk-chosen", Boolean(chosen));
    }

    function update() {
      const words = fold(state.get("q") ?? "").split(/\s+/).filter(Boolean);
      const candidates = rows.filter((row) => (row.score = score(row, words)));
      const seen = new Set(); // one row a skill: the first of its versions that passes
      const matches = candidates.filter((row) => passes(row) && !seen.has(row.skill) && seen.add(row.skill));
      const visible = matches.sort((one, other) => other.score - one.score).slice(0, shown);
      for (const row of visible) {
        const refs = [...row.element.querySelectorAll("[data-ref]")];
        row.link.href = refs.find((ref) => ref.dataset.ref === state.get("ref"))?.href ?? row.href;
      }
      list.replaceChildren(...visible.map((row) => row.element));
      list.classList.toggle("sk-explained", state.get("status") === "ignored" || /^meant/.test(state.get("show")));
      more.hidden = matches.length <= shown;
      const advice = matches.length ? "" : ". Try fewer words or filters.";
      form.querySelector("output").value = `${matches.length.toLocaleString()} of ${total.toLocaleString()}${advice}`;
      form.querySelector("[type=reset]").hidden = !String(state);
      for (const [facet, select] of selects) fill(select, facet, counts(candidates, facet));
    }

    function go(query) {
      const given = [...new URLSearchParams(query)];
      state = new URLSearchParams(given.filter(([key, value]) => value && (key === "q" || FACETS.includes(key))));
      shown = PAGE_SIZE;
      if (form.q.value !== (state.get("q") ?? "")) form.q.value = state.get("q") ?? "";
      update();
    }

    function change(query) {
      go(query);
      history.replaceState(history.state, "", String(state) ? `?${state}` : location.pathname);
    }

    state = new URLSearchParams();
    const linked = new URLSearchParams(location.search);
    for (const facet of FACETS) {
      const skills = [...counts(rows, facet).values()];
      if (skills.length < 2 && !skills.some((some) => some.size < total) && !linked.has(facet)) continue;
      const select = Object.assign(document.createElement("select"), { name: facet, ariaLabel: facet });
      selects.set(facet, form.querySelector(".sk-facets").appendChild(select));
    }
    form.addEventListener("input", () => change(new FormData(form)));
    form.addEventListener("submit", (event) => event.preventDefault());
    form.addEventListener("reset", (event) => (event.preventDefault(), change(""), form.q.focus()));
    more.addEventListener("click", () => ((shown += 5 * PAGE_SIZE), update()));
    once("a[data-filter]", (link) =>
      link.addEventListener("click", (event) => (event.preventDefault(), event.stopPropagation(), change(link.search))),
    );
    form.hidden = false;
    go(location.search);
  }

  once(".sk [data-copy]", wireCopy);
  once(".sk-install", wireInstall);
  once(".sk-finder", wireFinder);
})();
