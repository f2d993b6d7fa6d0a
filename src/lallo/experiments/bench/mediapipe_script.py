"""MediaPipe Face Mesh as the lip tracker's peer. A script for an interpreter that has no lallo.

Given a .npy of (clips, frames, rows, columns, 3), it prints the CPU seconds spent on the frames.
Given a video, it prints the gap between the lips in each frame, as a command of its own would.
"""

import sys
import time
from typing import Any

import cv2
import mediapipe
import numpy as np


def face_mesh() -> Any:
    # Without the refined lips, which the reference tracks used: this is its fastest setting.
    return mediapipe.solutions.face_mesh.FaceMesh(max_num_faces=1, refine_landmarks=False)


def time_clips(path: str) -> None:
    used_s = 0.0
    for clip in np.load(path):
        with face_mesh() as mesh:
            mesh.process(np.zeros_like(clip[0]))  # its models load on the first frame
            before_s = time.process_time()
            for rgb in clip:
                mesh.process(rgb)
            used_s += time.process_time() - before_s
    print(used_s)


def track_video(path: str) -> None:
    video = cv2.VideoCapture(path)
    with face_mesh() as mesh:
        while (frame := video.read())[0]:
            faces = mesh.process(cv2.cvtColor(frame[1], cv2.COLOR_BGR2RGB)).multi_face_landmarks
            print(faces[0].landmark[14].y - faces[0].landmark[13].y if faces else "")


if __name__ == "__main__":
    (time_clips if sys.argv[1].endswith(".npy") else track_video)(sys.argv[1])
