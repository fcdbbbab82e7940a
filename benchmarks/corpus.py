"""Seeded skills shaped like real ones: distinct texts of about 9 kB, with six blocks of code.

As in public repositories, two skills in three go beyond ASCII, with dashes, arrows, emoji and drawn trees.
"""

import random

WORDS = """agent branch build cache change check client column commit config deploy error event field file handler
index input job limit message model module order output page plan query queue record release report request result
review route schema server service session state step table task test token update user value worker the a to of and
when with for each before after never always then must should""".split()  # noqa: SIM905
BLOCKS = {
    "python": 'def {0}_{1}({2}, {3}=None):\n    """Return the {4}."""\n    if {2}.{5} > {n}:\n        return [x for x in {3} if x != "{4}"]\n',
    "bash": '# {0} the {1}\nfor {2} in "$@"; do\n  {3} --{4}={n} "${2}" | grep -v {5}\ndone\n',
    "typescript": "export async function {0}({1}: string): Promise<number> {{\n  const {2} = await {3}.{4}({{ {5}: {n} }});\n  return {2}.length;\n}}\n",
    "yaml": '{0}:\n  {1}: "{2} {3}"\n  {4}: [{5}, {n}]\n',
    "json": '{{"{0}": {{"{1}": "{2}", "{3}": [{n}, true], "{4}": "{5}"}}}}\n',
}
SIGNS = {"—": 60, "→": 20, "✅": 6, "–": 3, "❌": 3, "⚠️": 2, "×": 2, "≥": 2, "🔴": 1, "•": 1}  # and how often


def skill(number, seed=0):
    """A SKILL.md, as its front matter and its body."""
    chance = random.Random(f"{seed}/{number}")

    is_plain = chance.random() < 1 / 3

    def sign():
        is_there = not is_plain and chance.random() < 0.45
        return f"{chance.choices(list(SIGNS), SIGNS.values())[0]} " if is_there else ""

    def words(count):
        return " ".join(chance.choices(WORDS, k=count))

    def sentence():
        return f"{words(5).capitalize()} `{words(1)}` {sign()}{words(4)} **{words(1)}** {words(3)}."

    parts = [f"# {words(3).title()}", sentence()]
    for _ in range(6):
        language = chance.choice(list(BLOCKS))
        code = "".join(BLOCKS[language].format(*chance.choices(WORDS, k=6), n=chance.randrange(999)) for _ in range(5))
        parts += [f"## {words(3).capitalize()}", " ".join(sentence() for _ in range(6))]
        parts += ["\n".join(f"- {sentence()}" for _ in range(4)), f"```{language}\n{code}```"]
    if not is_plain:
        parts.append("```\n" + "".join(f"{branch}── {words(1)}/\n" for branch in "├├├├├└") + "```")
    parts.append("| Name | Meaning |\n|---|---|\n" + "\n".join(f"| {words(1)} | {words(6)} |" for _ in range(6)))
    parts.append(f"See [the {words(1)} guide](https://example.com/{number}).")
    front_matter = (
        f"---\nname: skill-{number:05}\ndescription: {words(18).capitalize()}. Use when {sign()}{words(14)}.\n---\n\n"
    )
    return front_matter, "\n\n".join(parts) + "\n"
