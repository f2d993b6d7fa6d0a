import logging

from lallo.msgs.learning import RobotVersion, TrainingJob
from lallo.wire.node import Messages, Node, Settings


class LearnerNode(Node[Settings]):
    """Trains the maps and the motor cluster, and publishes each new version of the robot."""

    name = "learner"
    inputs = (TrainingJob,)
    outputs = (RobotVersion,)

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._status = "idle"
        self._version = RobotVersion("", b"")

    def start(self, now_s: float) -> Messages:
        import lallo.records.training_jobs  # noqa: F401 (slow, so after the ports are open)

        return ()

    def receive(self, message: object, now_s: float) -> Messages:
        from lallo.records.training_jobs import run_job

        assert isinstance(message, TrainingJob)
        if message.key != self._version.key:
            self._status = "learning" if message.robot else "babbling"
            try:
                self._version = RobotVersion(message.key, run_job(message, self._babbled))
            except Exception as error:  # unreported, it would leave the game waiting for ever
                logging.getLogger(__name__).exception("learning failed")
                self._version = RobotVersion(
                    message.key, message.robot, f"learning failed: {error}"
                )
            self._status = "idle"
        return [self._version]

    def status(self) -> str:
        return self._status

    def _babbled(self, share: float) -> None:
        self._status = f"babbling, {share:.0%}"
