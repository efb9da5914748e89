"""Spark registers the DefaultSource of each package whose name starts with pyspark_."""
from reperf.spark import ReperfDataSource as DefaultSource

__all__ = ["DefaultSource"]
