"""Turn taking between the robot and a caregiver."""
