"""A robot that has no study, as one HTML file."""

from pathlib import Path

import numpy as np

from lallo.files.atomic import write_atomically
from lallo.learning.prompts import prompt
from lallo.learning.robot import Robot
from lallo.report.overviews import RobotOverview
from lallo.report.templates import check_replaceable, template
from lallo.voice.synthesizer import synthesize


def write_robot_report(robot: Robot, title: str, path: Path) -> None:
    check_replaceable(path)
    overview, rng = RobotOverview("", robot, 0, [], []), np.random.default_rng(0)
    labels = [entry.label for entry in overview.drawn_sounds]
    said = {label: synthesize(prompt(robot, rng, label), robot.voice) for label in labels}
    page = template("robot.html").render(title=title, overview=overview, said=said)
    write_atomically(path, page.encode(), private=True)
