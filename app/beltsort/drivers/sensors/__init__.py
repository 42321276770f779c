"""Barcode readers and height gauges on an arm. See docs/sensors.md."""
