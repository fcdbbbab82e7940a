"""A catalog of agent skills for MkDocs. The modules are internal: see the manual for the public surface."""
