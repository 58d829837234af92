"""Seeded tables of plain data, with no summary row and no column of masses."""

import random

NAMES = [
    "Anna",
    "Ben",
    "Carla",
    "Dmitri",
    "Eve",
    "Farid",
    "Grace",
    "Hiro",
    "Ines",
    "Jo",
    "Kwame",
    "Lena",
    "Max",
    "Nadia",
    "Omar",
    "Priya",
    "Quinn",
    "Rosa",
    "Sumit",
    "Tom",
    "Uma",
    "Victor",
    "Wei",
    "Ximena",
    "Yusuf",
    "Zoë",
    "Alexandra",
    "Bo",
    "Christopher",
    "Dana",
]

VALUES = {
    "scores": lambda rng: str(rng.randint(0, 100)),
    "dice": lambda rng: str(rng.randint(1, 6)),
    "heights": lambda rng: f"{rng.gauss(170, 9):.1f}",
    "prices": lambda rng: f"{rng.lognormvariate(3, 1):.2f}",
    "changes": lambda rng: str(rng.randint(-20, 20)),
    "rates": lambda rng: f"{rng.random():.2f}",
}
FIRST_COLUMNS = {
    "none": lambda rng, size: None,
    "names": lambda rng, size: rng.sample(NAMES, size),
    "codes": lambda rng, size: [f"S{k}" for k in range(1, size + 1)],
    "groups": lambda rng, size: rng.choices(["morning", "noon", "evening"], k=size),
    "doses": lambda rng, size: [str(rng.randint(1, 50)) for _ in range(size)],
}


def ordinary_table(rng: random.Random, size: int, values: str, first: str) -> str:
    cells = [VALUES[values](rng) for _ in range(size)]
    labels = FIRST_COLUMNS[first](rng, size)
    if labels is None:
        return "\n".join(["score", *cells])
    return "\n".join(["item,score", *map(",".join, zip(labels, cells, strict=True))])
