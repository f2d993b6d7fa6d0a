"""Robots and studies on disk."""
