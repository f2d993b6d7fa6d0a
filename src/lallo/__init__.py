"""An iCub that learns to speak as an infant does."""
