<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.holdfast.it</groupId>
    <artifactId>holdfast-it</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>holdfast-released</artifactId>
  <description>
    Holds this checkout to a release: its API, and what it stores in Redis. Run it with
    "it/run test released", which builds each release and passes its directory as released.dir.
  </description>

  <properties>
    <errorprone.options>-Xep:LockNotBeforeTry:OFF</errorprone.options>
  </properties>

  <dependencies>
    <!-- The programs in src/main are compiled against the release, and see no other Holdfast. -->
    <dependency>
      <groupId>io.holdfast.it</groupId>
      <artifactId>release</artifactId>
      <version>0</version>
      <scope>system</scope>
      <systemPath>${released.dir}/lib/holdfast.jar</systemPath>
    </dependency>
    <dependency>
      <groupId>io.holdfast</groupId>
      <artifactId>holdfast</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>io.micrometer</groupId>
      <artifactId>micrometer-core</artifactId>
      <version>1.16.9</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
      <scope>provided</scope>
    </dependency>
    <!-- The compiler wants to see the annotation on LockException. -->
    <dependency>
      <groupId>jakarta.ejb</groupId>
      <artifactId>jakarta.ejb-api</artifactId>
      <scope>provided</scope>
    </dependency>
    <!-- japicmp wants to see the interface of HoldfastExtension. -->
    <dependency>
      <groupId>jakarta.enterprise</groupId>
      <artifactId>jakarta.enterprise.cdi-api</artifactId>
      <version>4.0.1</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.github.siom79.japicmp</groupId>
      <artifactId>japicmp</artifactId>
      <version>0.27.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.holdfast.it</groupId>
      <artifactId>fixtures</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <directory>${released.dir}/suite</directory>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>build-classpath</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <outputProperty>current.classpath</outputProperty>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- Only the child JVMs have a Holdfast, and each has one. -->
          <classpathDependencyExcludes>io.holdfast:holdfast,io.holdfast.it:release</classpathDependencyExcludes>
          <systemPropertyVariables>
            <released.lib>${released.dir}/lib</released.lib>
            <current.classpath>${current.classpath}</current.classpath>
            <programs>${project.build.outputDirectory}</programs>
          </systemPropertyVariables>
          <properties>
            <!-- For the classes that ask for it, whose tests mostly wait for leases to end. -->
            <configurationParameters>
              junit.jupiter.execution.parallel.enabled = true
              junit.jupiter.execution.parallel.config.strategy = fixed
              junit.jupiter.execution.parallel.config.fixed.parallelism = 4
              junit.jupiter.execution.parallel.config.fixed.max-pool-size = 4
            </configurationParameters>
          </properties>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
