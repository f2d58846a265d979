"""Apache Storm, as a real cluster on one host that is paused whenever it is not being timed."""
