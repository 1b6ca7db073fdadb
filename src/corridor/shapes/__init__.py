"""The shapes that an agent can take. Each is a `Flow`, written on the public `Run`."""
