"""The order of training, and the share of the time that each stage gets.

The robot babbles and fits its forward map. A `tutor`, which hears clean speech through the teacher,
then learns to imitate by way of that map. Last, the sound-motor map copies the tutor's tracks from
degraded sound, and goes on to improve them by way of the forward map itself.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, count

import numpy as np
import torch
from torch import Tensor

from lallo.arrays import RATE_HZ, Array
from lallo.errors import LalloError
from lallo.hearing.features import FEATURES, features
from lallo.hearing.frames import HOP, HOP_S
from lallo.hearing.frontend import frames_of
from lallo.learning.convnet import ConvNet
from lallo.learning.forward_map import BANDS, INPUTS
from lallo.learning.sound_motor import OUTPUTS
from lallo.learning.track import CONTROLS, controls_of
from lallo.pretraining import losses, overheard, own_voice
from lallo.pretraining.augmentation import Augmenter
from lallo.pretraining.clips import Clips, Columns
from lallo.pretraining.descent import ClipBatch, Model, descend
from lallo.pretraining.distillation import copying_loss, distillation_loss
from lallo.pretraining.stages import Stages, TrainingStage
from lallo.pretraining.teacher import Teacher, embedded, principal_axes

Recordings = Callable[[np.random.Generator], Iterator[Array]]
"""Gives audio of about a minute at a time, in a random order."""

_TUTOR_RATE, _FORWARD_RATE, _MAP_RATE = 1e-2, 6e-3, 5e-3
_LONGEST = 130
"""Frames of one clip in a batch."""


class Recipe:
    def __init__(
        self, stages: Stages, recordings: Recordings, teacher: Teacher | None, minutes: float
    ) -> None:
        self._stages, self._recordings, self._teacher = stages, recordings, teacher
        # A large network that has had few steps is worse than a small one that has had many.
        self._channels, self._blocks = (256, 12) if minutes >= 45 else (160, 9)
        if minutes < 10:
            self._channels, self._blocks = 64, 6
        self._rounds = int(np.clip(minutes // 4, 1, 8))
        self._said: list[Clips] = []

    def train(self) -> tuple[ConvNet, ConvNet, float]:
        """The sound-motor map's network, the forward map's, and the seconds overheard."""
        run, rounds = self._stages.run, self._rounds
        self._axes = run("teacher", 0.01, self._find_axes)["axes"]
        self._speech = losses.as_targets(Clips.from_arrays(run("listening", 0.12, self._listen)))
        self._said.append(Clips.from_arrays(run("babbling", 0.015, self._babble)))
        self._forward = run("forward map", 0.015, self._first_forward_map)
        tutor = run("inverting the babble", 0.005, self._first_tutor)
        for done in range(rounds):
            rates = _rates(_TUTOR_RATE, done, rounds)
            overhear = partial(self._overhear, tutor, rates)
            tutor = run(f"overhearing {done + 1}", 0.13 / rounds, overhear)
            if done + 1 < rounds:
                self._practise(partial(self._tutor_track, Model(_network(tutor))), 0.13 / rounds)
        model = Model(_network(tutor))
        tracks = map(partial(self._tutor_track, model), self._speech)
        copied = run("tracks", 0.005, lambda _: {"controls": np.concatenate(list(tracks))})
        return self._distil(self._speech.with_columns(**copied), tutor["channels"])

    def _distil(self, speech: Clips, channels: Array) -> tuple[ConvNet, ConvNet, float]:
        rng, rounds = np.random.default_rng(0), self._rounds + self._rounds // 2 + 1
        outputs = OUTPUTS + self._axes.shape[1]
        untrained = ConvNet.untrained(FEATURES, self._channels, self._blocks, outputs, rng)
        student = untrained.weights | {"channels": channels}
        for done in range(rounds):
            imitates = done >= rounds // 4
            if imitates:
                track = partial(_map_track, _network(student))
                self._practise(track, 0.06 / (rounds - rounds // 4))
            work = partial(self._copy, student, speech, _rates(_MAP_RATE, done, rounds), imitates)
            student = self._stages.run(f"distilling {done + 1}", 0.51 / rounds, work)
        weights = _network(student).weights
        weights |= {name: weights[name][..., :OUTPUTS] for name in ("output", "output_bias")}
        return ConvNet(weights).halved(), ConvNet(self._forward).halved(), speech.frames * HOP_S

    def _find_axes(self, stage: TrainingStage) -> Columns:
        if not (teacher := self._teacher):
            return {"axes": np.zeros((1, 0), np.float32)}
        openings = (audio[: 5 * RATE_HZ] for audio in stage.take(self._recordings(stage.rng)))
        hidden = (teacher.hidden(audio, len(audio) // HOP - 1)[::2] for audio in openings)
        return {"axes": principal_axes(hidden)}

    def _embed(self, audio: Array, frames: int) -> Array:
        if not self._teacher:
            return np.zeros((frames, 0), np.float16)
        return embedded(self._teacher.hidden(audio, frames), self._axes)

    def _listen(self, stage: TrainingStage) -> Columns:
        recordings = enumerate(self._recordings(stage.rng))
        found = chain.from_iterable(overheard.phrases(audio, n) for n, audio in recordings)
        phrases = [
            one | {"embedding": self._embed(overheard.samples_of(one["audio"]), len(one["audio"]))}
            for one in stage.take(found)
        ]
        if not phrases:
            raise LalloError("no speech is heard in the recordings. Give ones of people talking.")
        return Clips.of(phrases).arrays()

    def _babble(self, stage: TrainingStage) -> Columns:
        babbler = own_voice.Babbler(stage.rng)
        return self._say(stage, (babbler.word() for _ in count()))

    def _say(self, stage: TrainingStage, tracks: Iterator[Array]) -> Columns:
        heard = (own_voice.heard_back(one, stage.rng, self._embed) for one in stage.take(tracks))
        return Clips.of(heard).arrays()

    def _practise(self, track: Callable[[Columns], Array], share: float) -> None:
        """Synthesize imitations and refit the forward map, so its errors cannot be exploited."""

        def imitations(rng: np.random.Generator) -> Iterator[Array]:
            while True:
                controls = track(self._speech.draw(rng, 2 * _LONGEST)).astype(np.float32)
                yield own_voice.perturbed(controls, rng) if rng.random() < 0.3 else controls

        run, number = self._stages.run, len(self._said)
        said = run(f"practice {number}", 0.6 * share, lambda s: self._say(s, imitations(s.rng)))
        self._said.append(Clips.from_arrays(said))
        refit = partial(self._fit_forward_map, self._forward, _FORWARD_RATE / number**0.4)
        self._forward = run(f"forward map {number}", 0.4 * share, refit)

    def _first_forward_map(self, stage: TrainingStage) -> Columns:
        sizes = min(self._channels, 192), 6, BANDS + 1 + self._axes.shape[1]
        untrained = ConvNet.untrained(INPUTS, *sizes, stage.rng)
        return self._fit_forward_map(untrained.weights, _TUTOR_RATE, stage)

    def _fit_forward_map(self, weights: Columns, rate: float, stage: TrainingStage) -> Columns:
        model, rng = Model(ConvNet(weights)), stage.rng
        # Recent practice is most like what the robot will say next.
        odds = np.array([min(s.frames, self._said[-1].frames * 2) for s in self._said], float)
        odds *= 0.4 + 0.7 ** np.arange(len(odds))[::-1]

        def draw() -> Columns:
            return self._said[rng.choice(len(odds), p=odds / odds.sum())].draw(rng, _LONGEST)

        def loss() -> Tensor:
            return losses.prediction_loss(model, ClipBatch.drawn(draw, 2048))

        return _descended(model, loss, stage.rates(rate, 0))

    def _first_tutor(self, stage: TrainingStage) -> Columns:
        sizes = BANDS + 1 + self._axes.shape[1], min(self._channels, 192), 6, len(CONTROLS)
        model = Model(ConvNet.untrained(*sizes, stage.rng))

        def loss() -> Tensor:
            batch = ClipBatch.drawn(lambda: self._said[0].draw(stage.rng, _LONGEST), 2048)
            heard = losses.sound_features(batch)
            controls = controls_of(model(heard + 0.4 * torch.randn_like(heard), batch), torch)
            return copying_loss(controls, batch["controls"], torch.tensor(0.0)).mean()

        recordings = int(self._speech.columns["recording"].max()) + 1
        trained = _descended(model, loss, stage.rates(_TUTOR_RATE, 0))
        return trained | {"channels": losses.new_channels(recordings)}

    def _overhear(
        self, tutor: Columns, rates: tuple[float, float], stage: TrainingStage
    ) -> Columns:
        model, forward = Model(_network(tutor)), Model(ConvNet(self._forward), trainable=False)
        channels = torch.tensor(tutor["channels"], requires_grad=True)

        def draw() -> Columns:
            return losses.target_columns(self._speech.draw(stage.rng, _LONGEST))

        def loss() -> Tensor:
            batch = ClipBatch.drawn(draw, 2048)
            controls = controls_of(model(losses.sound_features(batch), batch), torch)
            sound = losses.PredictedSound.of(forward, controls, batch)
            acoustic = losses.acoustic_loss(sound, batch, channels).mean()
            return acoustic + losses.effort_loss(controls, batch)

        return _descended(model, loss, stage.rates(*rates), channels=channels)

    @staticmethod
    def _tutor_track(tutor: Model, phrase: Columns) -> Array:
        batch = ClipBatch([losses.target_columns(phrase)])
        with torch.no_grad():
            controls = controls_of(tutor(losses.sound_features(batch), batch), torch)
        return np.asarray(controls, np.float16)

    def _copy(
        self,
        student: Columns,
        speech: Clips,
        rates: tuple[float, float],
        imitates: bool,
        stage: TrainingStage,
    ) -> Columns:
        model, channels = Model(_network(student)), torch.tensor(student["channels"])
        forward = Model(ConvNet(self._forward), trainable=False) if imitates else None
        augmenter = Augmenter(speech, stage.rng, int(np.clip(stage.duration_s / 8, 1, 30)))

        def loss() -> Tensor:
            return distillation_loss(model, forward, channels, ClipBatch.drawn(augmenter.example))

        return _descended(model, loss, stage.rates(*rates)) | {"channels": student["channels"]}


def _rates(highest: float, done: int, rounds: int) -> tuple[float, float]:
    """One round's part of a learning rate that falls to zero over all of them."""
    return highest * (1 - done / rounds), highest * (1 - (done + 1) / rounds)


def _descended(
    model: Model, loss: Callable[[], Tensor], rates: Iterator[float], **also: Tensor
) -> Columns:
    descend(model, loss, rates, list(also.values()))
    return model.network().weights | {name: t.detach().numpy() for name, t in also.items()}


def _network(stored: Columns) -> ConvNet:
    return ConvNet({name: array for name, array in stored.items() if name != "channels"})


def _map_track(network: ConvNet, phrase: Columns) -> Array:
    controls: Array = controls_of(
        network(features(frames_of(overheard.samples_of(phrase["audio"]))))
    )
    return controls
