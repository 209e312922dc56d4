"""Reproductions of the published systems that tcid is compared with. Production training does not import them."""
