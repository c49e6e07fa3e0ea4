# Sourced by run and benchmark. Finds a Python with Spark in it, and builds the two jars.
# shellcheck shell=bash disable=SC2034
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
root=$(cd "$here/../.." && pwd)
built=$root/target/spark-example
bridge_jar=$root/bridge-spark/target/udf-bridge-spark.jar
job_jar=$built/job.jar
jdk=${JAVA_HOME:+$JAVA_HOME/bin/}

fail() {
  echo "$1" >&2
  exit 2
}

# Prints the interpreter's own path, if it has all that the job needs.
complete_python() {
  "$1" 2>/dev/null -c '
import sys, pandas, pyarrow, pyspark
assert pyspark.__version__.startswith("4.3.")
print(sys.executable)'
}

find_python() {
  local candidate
  for candidate in "${UDF_BRIDGE_PYTHON:-python3}" "$root/target/test-venv/bin/python" \
    "$built/venv/bin/python"; do
    complete_python "$candidate" && return
  done
  echo "Installing pyspark, pandas and pyarrow into $built/venv. This is done once." >&2
  "${UDF_BRIDGE_PYTHON:-python3}" -m venv --clear "$built/venv" >&2 ||
    fail "Cannot make a virtual environment. On Debian and Ubuntu, install python3-venv."
  "$built/venv/bin/python" -m pip install --quiet --constraint "$root/requirements-test.txt" \
    pyspark pandas pyarrow >&2 || fail "Cannot install the packages. See pip's message above."
  complete_python "$built/venv/bin/python"
}

build_jars() {
  (cd "$root" && ./mvnw -B -q -Dmaven.test.skip -pl bridge-spark -am package) >&2 </dev/null
  rm -rf "$built/classes"
  "${jdk}javac" -proc:none -cp "$bridge_jar:$SPARK_HOME/jars/*" -d "$built/classes" "$here"/*.java
  "${jdk}jar" --create --file "$job_jar" -C "$built/classes" .
}

command -v "${jdk}javac" >/dev/null || fail "This needs a JDK, 17 or later. Install one, or set JAVA_HOME."
mkdir -p "$built"
python=$(find_python)
SPARK_HOME=$("$python" -c 'import pyspark; print(pyspark.__path__[0])')
export SPARK_HOME SPARK_LOCAL_IP=127.0.0.1 PYSPARK_PYTHON=$python UDF_BRIDGE_PYTHON=$python
# The settings of another Spark on this machine must not reach this one.
export SPARK_CONF_DIR=$built/no-conf
unset PYSPARK_DRIVER_PYTHON SPARK_REMOTE
build_jars
