<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>rainband.peers</groupId>
    <artifactId>peers</artifactId>
    <version>0</version>
  </parent>
  <artifactId>storm-daemons</artifactId>
  <packaging>pom</packaging>
  <description>The class path of Nimbus and the supervisor.</description>

  <dependencies>
    <dependency>
      <groupId>org.apache.storm</groupId>
      <artifactId>storm-server</artifactId>
      <version>${storm.version}</version>
    </dependency>
  </dependencies>
</project>
