"""Getting a Spark context: the active one, the configured cluster's, or else a local one."""

import os
import shutil
import sys
from typing import Any

from phraseme.errors import PhrasemeError, require_extra

# If any of these is set, Spark has been configured with a master. spark-submit sets the first.
CONFIGURATION_VARIABLES = (
    "PYSPARK_GATEWAY_PORT",
    "PYSPARK_SUBMIT_ARGS",
    "SPARK_CONF_DIR",
    "SPARK_HOME",
)
LOOPBACK_ADDRESS = "127.0.0.1"
LOCAL_CONFIGURATION = {
    "spark.driver.host": LOOPBACK_ADDRESS,
    "spark.driver.bindAddress": LOOPBACK_ADDRESS,
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.log.level": "ERROR",
}


def get_spark_context(jobs: int) -> Any:
    """Return a `SparkContext`. A new local one uses `jobs` cores and listens only on loopback."""
    pyspark = require_extra("pyspark", "spark")
    if active_context := pyspark.SparkContext._active_spark_context:
        return active_context
    if not (os.environ.get("JAVA_HOME") or shutil.which("java")):
        raise PhrasemeError("Spark requires Java 17 or later. Install it, or omit `engine`.")
    configuration = pyspark.SparkConf().setAppName("phraseme")
    if not any(map(os.environ.get, CONFIGURATION_VARIABLES)):
        os.environ.setdefault("SPARK_LOCAL_IP", LOOPBACK_ADDRESS)
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
        configuration.setMaster(f"local[{jobs}]").setAll(LOCAL_CONFIGURATION.items())
    return pyspark.SparkContext.getOrCreate(configuration)
