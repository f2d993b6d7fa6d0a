"""How well the robot says back words, sentences and vowels of people whom it never heard."""
