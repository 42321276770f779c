"""Show a job's belt, batch and moves."""

from beltsort.service.belts.answers import Belts

__all__ = ["Belts"]
