<?xml version="1.0" encoding="UTF-8"?>
<!-- The command line: one jar with all that it needs. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
          xsi:schemaLocation="http://maven.apache.org/ASSEMBLY/2.2.0 https://maven.apache.org/xsd/assembly-2.2.0.xsd">
  <id>cli</id>
  <formats>
    <format>jar</format>
  </formats>
  <includeBaseDirectory>false</includeBaseDirectory>

  <fileSets>
    <fileSet>
      <directory>${project.build.outputDirectory}</directory>
      <outputDirectory/>
      <excludes>
        <exclude>META-INF/**</exclude>
        <exclude>io/holdfast/internal/cdi/**</exclude>
      </excludes>
    </fileSet>
  </fileSets>
  <files>
    <file>
      <source>LICENSE</source>
      <outputDirectory>META-INF</outputDirectory>
    </file>
    <file>
      <source>src/assembly/THIRD-PARTY.txt</source>
      <outputDirectory>META-INF</outputDirectory>
    </file>
  </files>

  <dependencySets>
    <dependencySet>
      <scope>compile</scope>
      <useProjectArtifact>false</useProjectArtifact>
      <useTransitiveFiltering>true</useTransitiveFiltering>
      <useStrictFiltering>true</useStrictFiltering>
      <includes>
        <include>redis.clients:jedis</include>
        <include>info.picocli:picocli</include>
        <include>org.slf4j:slf4j-jdk14</include>
      </includes>
      <unpack>true</unpack>
      <unpackOptions>
        <excludes>
          <exclude>META-INF/MANIFEST.MF</exclude>
          <exclude>META-INF/versions/**</exclude>
          <exclude>module-info.class</exclude>
        </excludes>
      </unpackOptions>
    </dependencySet>
  </dependencySets>
</assembly>
