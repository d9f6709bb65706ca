"""Agents that were learned, tables and networks, and the file that stores one."""
