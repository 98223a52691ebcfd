"""Strategies and figures as text, drawings and pages."""
