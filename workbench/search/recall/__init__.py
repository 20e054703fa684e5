"""Find, scroll and browse past agent sessions. `sessions.Sessions` is the way in."""
