"""A fake GitHub on loopback, backed by real git repositories, for the tests and scripts."""
