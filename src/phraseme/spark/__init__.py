"""Running the passes as Spark tasks. docs/how-to/spark.md says what stays on the driver."""
