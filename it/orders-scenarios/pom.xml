<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.holdfast.it</groupId>
    <artifactId>holdfast-it</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>orders-scenarios</artifactId>
  <description>The tests that each runtime runs against the order service, and the harness that starts its servers.</description>

  <dependencies>
    <dependency>
      <groupId>io.holdfast</groupId>
      <artifactId>holdfast</artifactId>
    </dependency>
    <dependency>
      <groupId>io.holdfast.it</groupId>
      <artifactId>fixtures</artifactId>
    </dependency>
    <dependency>
      <groupId>io.holdfast.it</groupId>
      <artifactId>orders-probes</artifactId>
    </dependency>
    <!-- Each runtime brings its own version of JUnit. -->
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <scope>compile</scope>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
    </dependency>
    <dependency>
      <groupId>io.opentelemetry.proto</groupId>
      <artifactId>opentelemetry-proto</artifactId>
      <version>1.3.2-alpha</version>
    </dependency>
    <!-- The compiler wants to see the annotation on LockException. -->
    <dependency>
      <groupId>jakarta.ejb</groupId>
      <artifactId>jakarta.ejb-api</artifactId>
      <scope>provided</scope>
    </dependency>
  </dependencies>
</project>
