"""Users' audio, video, tables and manifests."""
