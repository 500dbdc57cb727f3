import pytest

ATOMS = r"a b . - \x20 \w \W \s \S \d \b \B ^ $ \Z \n [^a] [a-c.] é (?=a) (?!\w) (?<![.b])"


def _pattern(rng, depth=1):
    atoms = ATOMS.split()
    parts = []
    for _ in range(rng.randint(1, 3)):
        part = rng.choice(atoms)
        if depth and rng.random() < 0.3:
            opening = rng.choice(["(?:", "(?:", "(?i:", "(?>", "(?=", "(?!"])
            part = f"{opening}{_pattern(rng, depth - 1)}|{_pattern(rng, depth - 1)})"
        parts.append(f"(?:{part}){rng.choice(['', '', '+', '*', '?', '+?', '{2}'])}")
    return "".join(parts)


@pytest.fixture
def random_pattern():
    """Makes regular expressions of every build, for comparing with `re`."""
    return _pattern
