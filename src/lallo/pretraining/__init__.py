"""How `lallo babble` trains a starting robot: babble, overhearing, practice and distillation."""
