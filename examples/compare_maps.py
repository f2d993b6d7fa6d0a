"""A map of one's own against the default: python compare_maps.py HILLENBRAND_MANIFEST

Install the map first: pip install ./linear_map
"""

import sys

from lallo import api

VOWELS = ["i", "ɛ", "ɑ", "ɔ", "u"]
CAREGIVERS = ["m47", "m34", "w09", "w02"]
STRANGERS = ["m36", "w31", "w36", "m04", "w06", "b01", "g02"]

for preset in ("default", "linear"):
    newborn = api.babble(300, preset=preset)
    api.save_robot(api.teach(newborn, sys.argv[1], speakers=CAREGIVERS, labels=VOWELS), preset)
    score = api.score(api.load_robot(preset), sys.argv[1], speakers=STRANGERS, labels=VOWELS)
    print(f"{preset}: {score.value:.0f}% right ({score.low:.0f} to {score.high:.0f})")
