<?xml version="1.0" encoding="UTF-8"?>
<!-- APOC, the peer of benchmarks/patients.py, with what reading CSV needs. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>org.nosograph</groupId>
  <artifactId>apoc-peer</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <dependencies>
    <dependency>
      <groupId>org.neo4j.procedure</groupId>
      <artifactId>apoc-core</artifactId>
      <version>5.26.0</version>
    </dependency>
    <dependency>
      <groupId>org.neo4j.procedure</groupId>
      <artifactId>apoc-common</artifactId>
      <version>5.26.0</version>
    </dependency>
    <dependency>
      <groupId>org.neo4j.procedure</groupId>
      <artifactId>apoc-extended</artifactId>
      <version>5.26.0</version>
    </dependency>
  </dependencies>
</project>
