"""The parts of Hörnstein and Santos-Victor (2007), which the preset "paper" builds."""
