"""What plays: fixed policies, tables, networks and outside programs."""

from cardlab.core.plugins import register_network

__all__ = ["register_network"]
