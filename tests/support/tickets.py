"""Short texts on three plainly different topics."""

import json

TOPICS = {
    "billing": [
        "My credit card was charged twice for one invoice, and I want a refund.",
        "The invoice shows a payment that I never made. Please refund the charge.",
        "I cancelled my subscription but my card was billed again this month.",
        "When will the refund for the double payment reach my bank account?",
        "The price on my bill is higher than the price of my subscription plan.",
        "Please send a receipt for the payment that was charged to my card.",
    ],
    "garden": [
        "Tomato plants need rich soil, full sun and deep watering twice a week.",
        "Sow lettuce seeds in moist soil in early spring and thin the seedlings.",
        "Compost improves garden soil and feeds the roots of vegetable plants.",
        "Water the seedlings in the morning so that their leaves dry in the sun.",
        "Mulch around garden plants keeps the soil moist and the weeds down.",
        "Plant beans and peas in the vegetable bed once the soil is warm.",
    ],
    "space": [
        "Jupiter is the largest planet, and dozens of moons orbit around it.",
        "The rings of the planet Saturn are made of ice and can be seen by telescope.",
        "Mars has two small moons and orbits the Sun every 687 days.",
        "Astronomers found the planet Neptune from changes in the orbit of Uranus.",
        "Venus is the hottest planet of the solar system, hotter than Mercury.",
        "Comets orbit the Sun on long paths that reach beyond the outer planets.",
    ],
}
TEXTS = [text for texts in TOPICS.values() for text in texts]
HANDBOOK = "".join(f"## {name.title()}\n\n{' '.join(texts)}\n\n" for name, texts in TOPICS.items())


def write_records(path, texts=TEXTS):
    rows = [{"id": number, "text": text} for number, text in enumerate(texts)]
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def json_rows(text):
    return [json.loads(line) for line in text.splitlines()]
