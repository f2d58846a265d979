<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>rainband.peers</groupId>
    <artifactId>peers</artifactId>
    <version>0</version>
  </parent>
  <artifactId>storm-worker</artifactId>
  <description>The topologies for Storm, and the class path of its workers.</description>

  <dependencies>
    <dependency>
      <groupId>rainband.peers</groupId>
      <artifactId>text</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.storm</groupId>
      <artifactId>storm-client</artifactId>
      <version>${storm.version}</version>
    </dependency>
    <dependency>
      <groupId>org.hdrhistogram</groupId>
      <artifactId>HdrHistogram</artifactId>
      <version>2.2.2</version>
    </dependency>
  </dependencies>
</project>
