"""How many caregivers do nine vowels need? python sweep.py HILLENBRAND_MANIFEST"""

import sys

from matplotlib.figure import Figure

from lallo import api

VOWELS = list("iɪɛæɑɔʊʌu")
CAREGIVERS = ["m47", "w09", "m34", "w02"]
STRANGERS = ["m36", "w31", "w36", "m04", "w06", "b01", "g02"]

counts, scores = [1, 2, 4], []
for count in counts:
    robot = api.teach(api.load_robot(), sys.argv[1], speakers=CAREGIVERS[:count], labels=VOWELS)
    scores.append(api.score(robot, sys.argv[1], speakers=STRANGERS, labels=VOWELS))
    print(f"{count}: {scores[-1].value:.0f}% right")

figure = Figure(figsize=(4, 3), layout="constrained")
axes = figure.add_subplot(xlabel="Caregivers", ylabel="Strangers' vowels right (%)", xticks=counts)
axes.plot(counts, [score.value for score in scores], "o-")
axes.fill_between(counts, [s.low for s in scores], [s.high for s in scores], alpha=0.2)
figure.savefig("sweep.png")
