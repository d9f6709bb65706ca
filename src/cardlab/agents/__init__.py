"""What plays: fixed policies, tables, networks and outside programs."""

from cardlab.core.user_code import register_network

__all__ = ["register_network"]
