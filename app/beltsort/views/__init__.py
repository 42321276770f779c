"""Statuses and pages as users see them."""
