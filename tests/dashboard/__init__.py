"""A package, so that its tests can share one browser and let go of it afterwards."""
