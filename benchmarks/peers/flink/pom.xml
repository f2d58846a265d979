<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>rainband.peers</groupId>
    <artifactId>peers</artifactId>
    <version>0</version>
  </parent>
  <artifactId>flink</artifactId>
  <description>The word count on Flink.</description>

  <dependencies>
    <dependency>
      <groupId>rainband.peers</groupId>
      <artifactId>text</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-streaming-java</artifactId>
      <version>2.3.0</version>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-clients</artifactId>
      <version>2.3.0</version>
    </dependency>
  </dependencies>
</project>
