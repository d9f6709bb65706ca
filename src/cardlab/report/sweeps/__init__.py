"""Comparing a sweep's runs across their seeds."""
