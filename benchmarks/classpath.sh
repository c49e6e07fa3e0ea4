# shellcheck shell=bash
# Shared by the scripts beside it.
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
java=${JAVA_HOME:+$JAVA_HOME/bin/}java

# Builds this module with these Maven arguments, and prints its class path.
classpath() {
  (cd "$here/.." && ./mvnw -B -q -pl benchmarks -am "$@" \
    org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath \
    -Dmdep.outputFile=target/classpath) >&2 </dev/null || return
  echo "$here/target/classes:$(cat "$here/target/classpath")"
}
