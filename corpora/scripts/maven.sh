#!/usr/bin/env bash
# Captures Maven (Debian: maven, junit4, libsurefire-java,
# libmaven-compiler-plugin-java and libmaven-resources-plugin-java).
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

# shellcheck source=java-demo.sh
source "$SCRIPTS/java-demo.sh"

version "$(mvn -B --version | grep -o 'Apache Maven [0-9.]*')"
export MAVEN_OPTS="-Duser.home=$WORK -XX:TieredStopAtLevel=1"
# Debian's repository stands in for Maven Central.
put "$WORK/.m2/settings.xml" <<'EOF'
<settings><mirrors><mirror>
  <id>central</id><mirrorOf>*</mirrorOf><url>file:///usr/share/maven-repo</url>
</mirror></mirrors></settings>
EOF
plugin() {
    local jars=("/usr/share/maven-repo/org/apache/maven/plugins/$1"/*/*.jar)
    echo "<plugin><artifactId>$1</artifactId><version>$(basename "$(dirname "${jars[0]}")")</version></plugin>"
}
project shop
put pom.xml <<EOF
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>com.example</groupId><artifactId>shop</artifactId><version>1.0</version>
  <properties>
    <maven.compiler.source>17</maven.compiler.source><maven.compiler.target>17</maven.compiler.target>
  </properties>
  <dependencies>
    <dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency>
  </dependencies>
  <build><plugins>
    $(plugin maven-resources-plugin) $(plugin maven-compiler-plugin) $(plugin maven-surefire-plugin)
  </plugins></build>
</project>
EOF
java_sources
mvn -B -q test >/dev/null
rm -r target
capture maven/pass 'mvn -B test'
java_failing_tests
capture maven/test-failures 'mvn -B test -DtrimStackTrace=false'
java_compile_errors
capture maven/compile-errors 'mvn -B compile'
sed -i 's/>junit</>money</g' pom.xml
capture maven/missing-dependency 'mvn -B compile'
