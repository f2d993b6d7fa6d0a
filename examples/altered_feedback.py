"""The robot says [ɛ] and hears its F1 raised. Like a person, it adapts by lowering F1."""

from dataclasses import replace

import numpy as np
import parselmouth
from scipy.signal import lfilter

from lallo import api

SHIFT_HZ, GAIN = 120, 0.3
SHIFTS_HZ = [0] * 2 + [SHIFT_HZ] * 8 + [0] * 5  # baseline, perturbation, after-effect
robot = api.load_robot()


def first_formant_hz(audio):
    formants = parselmouth.Sound(audio, api.RATE_HZ).to_formant_burg(maximum_formant=5000)
    return np.nanmedian([formants.get_value_at_time(1, time_s) for time_s in formants.ts()])


def resonator(centre_hz, bandwidth_hz=90):
    pole = np.exp((2j * centre_hz - bandwidth_hz) * np.pi / api.RATE_HZ)
    return np.poly([pole, pole.conjugate()]).real


def heard_position(audio):
    (track,) = api.motor_tracks(robot, np.pad(audio, 4000), api.RATE_HZ)
    return np.median(track.positions[track.is_loud], axis=0)


track = api.MotorTrack.of(api.say("ɛ").trajectory)
target = heard_position(api.say_track(track).audio)
print("shift_hz,f1_hz")
for shift_hz in SHIFTS_HZ:
    audio = api.say_track(track).audio
    f1_hz = first_formant_hz(audio)
    print(f"{shift_hz},{f1_hz:.0f}")
    # Zeros cancel the formant, and poles put it back higher.
    altered = lfilter(resonator(f1_hz), resonator(f1_hz + shift_hz), audio)
    error = heard_position(altered) - target
    track = replace(track, controls=track.controls - GAIN * np.r_[error, 0, 0, 0])
