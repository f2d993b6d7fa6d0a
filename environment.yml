# Only what PyPI cannot supply well. Everything else is in pyproject.toml.
name: lallo
channels:
  - conda-forge
dependencies:
  - python=3.13
  - yarp-python=3.12
  - pytorch-cpu
  - portaudio
  - pip
