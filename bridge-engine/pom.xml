<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.udfbridge</groupId>
    <artifactId>udf-bridge-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>bridge-engine</artifactId>
  <description>The front door, and a user's one dependency.</description>

  <dependencies>
    <dependency>
      <groupId>dev.udfbridge</groupId>
      <artifactId>bridge-pickle</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.udfbridge</groupId>
      <artifactId>bridge-arrow</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.dataformat</groupId>
      <artifactId>jackson-dataformat-toml</artifactId>
      <version>2.21.0</version>
    </dependency>
    <dependency>
      <groupId>com.h2database</groupId>
      <artifactId>h2</artifactId>
      <version>2.4.240</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <executions>
          <execution>
            <id>default-test</id>
            <configuration>
              <excludedGroups>add-opens</excludedGroups>
            </configuration>
          </execution>
          <execution>
            <id>add-opens</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <groups>add-opens</groups>
              <argLine>--add-opens=java.base/java.nio=ALL-UNNAMED</argLine>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
