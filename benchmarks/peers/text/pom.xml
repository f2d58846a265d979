<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>rainband.peers</groupId>
    <artifactId>peers</artifactId>
    <version>0</version>
  </parent>
  <artifactId>text</artifactId>
  <description>The word count's user logic, which every Java peer shares.</description>
</project>
