"""A simulated iCub, room and caregivers, behind the real robot's ports."""
