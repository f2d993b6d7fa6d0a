"""From sound to frames and utterances."""
