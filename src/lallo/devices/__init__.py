"""Sound card and webcam."""
