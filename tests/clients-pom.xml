<?xml version="1.0" encoding="UTF-8"?>
<!-- One of Neo4j's own clients, for the tests. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>org.nosograph</groupId>
  <artifactId>client</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <dependencies>
    <dependency>
      <groupId>org.neo4j</groupId>
      <artifactId>${client}</artifactId>
      <version>${client.version}</version>
    </dependency>
  </dependencies>
</project>
