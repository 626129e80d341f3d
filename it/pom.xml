<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>io.holdfast.it</groupId>
  <artifactId>holdfast-it</artifactId>
  <version>0.1.0</version>
  <packaging>pom</packaging>
  <description>
    Examples and integration tests, which use the installed Holdfast jar as an application would.
    Start them with it/run, or from this directory with "mvn verify -pl MODULE -am".
  </description>

  <modules>
    <module>fixtures</module>
    <module>demo</module>
    <module>fencing</module>
    <module>orders</module>
    <module>orders-probes</module>
    <module>orders-scenarios</module>
    <module>quarkus</module>
    <module>payara</module>
    <module>wildfly</module>
    <module>packaging</module>
    <module>cli</module>
    <module>telemetry</module>
    <module>faults</module>
    <module>redisson</module>
    <module>bench</module>
  </modules>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <!-- A module may add to Error Prone's options here. -->
    <errorprone.options/>
    <!-- The tests' JVMs end too soon to gain from the optimising compiler. -->
    <argLine>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC</argLine>

    <quarkus.version>3.33.2</quarkus.version>
    <redisson3.version>3.52.0</redisson3.version>
    <redisson4.version>4.8.0</redisson4.version>
    <!-- These are not managed below, where they would replace the versions that Quarkus, Spring
         and Redisson bring. -->
    <agroal.version>3.0.1</agroal.version>
    <h2.version>2.4.240</h2.version>
    <mariadb.version>3.5.7</mariadb.version>
    <narayana.version>7.3.4.Final</narayana.version>
    <postgresql.version>42.7.15</postgresql.version>
    <slf4j1.version>1.7.36</slf4j1.version>
    <smallrye-config.version>3.18.1</smallrye-config.version>
    <weld.version>5.1.6.Final</weld.version>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.holdfast</groupId>
        <artifactId>holdfast</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.holdfast.it</groupId>
        <artifactId>fixtures</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.holdfast.it</groupId>
        <artifactId>orders</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.holdfast.it</groupId>
        <artifactId>orders-probes</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.holdfast.it</groupId>
        <artifactId>orders-scenarios</artifactId>
        <version>${project.version}</version>
      </dependency>

      <dependency>
        <groupId>jakarta.platform</groupId>
        <artifactId>jakarta.jakartaee-api</artifactId>
        <version>10.0.0</version>
      </dependency>
      <dependency>
        <groupId>jakarta.ejb</groupId>
        <artifactId>jakarta.ejb-api</artifactId>
        <version>4.0.1</version>
      </dependency>
      <dependency>
        <groupId>org.jspecify</groupId>
        <artifactId>jspecify</artifactId>
        <version>1.0.1</version>
      </dependency>
      <dependency>
        <groupId>org.junit</groupId>
        <artifactId>junit-bom</artifactId>
        <version>5.14.4</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
      <dependency>
        <groupId>org.assertj</groupId>
        <artifactId>assertj-core</artifactId>
        <version>3.27.7</version>
      </dependency>
      <dependency>
        <groupId>org.awaitility</groupId>
        <artifactId>awaitility</artifactId>
        <version>4.3.0</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-resources-plugin</artifactId>
          <version>3.3.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-compiler-plugin</artifactId>
          <version>3.14.1</version>
          <configuration>
            <!-- Templates such as #{order.sku} read parameters by name. -->
            <parameters>true</parameters>
            <failOnWarning>true</failOnWarning>
            <compilerArgs>
              <arg>-XDcompilePolicy=simple</arg>
              <arg>--should-stop=ifError=FLOW</arg>
              <arg>-Xplugin:ErrorProne -Xep:FutureReturnValueIgnored:ERROR -Xep:NullAway:ERROR -XepOpt:NullAway:OnlyNullMarked=true ${errorprone.options}</arg>
            </compilerArgs>
            <annotationProcessorPaths>
              <path>
                <groupId>com.google.errorprone</groupId>
                <artifactId>error_prone_core</artifactId>
                <version>2.42.0</version>
              </path>
              <path>
                <groupId>com.uber.nullaway</groupId>
                <artifactId>nullaway</artifactId>
                <version>0.13.8</version>
              </path>
            </annotationProcessorPaths>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <version>3.5.6</version>
        </plugin>
        <plugin>
          <artifactId>maven-failsafe-plugin</artifactId>
          <version>3.5.6</version>
          <configuration>
            <classesDirectory>${project.build.outputDirectory}</classesDirectory>
            <failIfNoTests>true</failIfNoTests>
          </configuration>
          <executions>
            <execution>
              <goals>
                <goal>integration-test</goal>
                <goal>verify</goal>
              </goals>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <version>3.5.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-war-plugin</artifactId>
          <version>3.5.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-shade-plugin</artifactId>
          <version>3.6.2</version>
        </plugin>
        <plugin>
          <artifactId>maven-dependency-plugin</artifactId>
          <version>3.8.1</version>
        </plugin>
        <plugin>
          <groupId>io.quarkus</groupId>
          <artifactId>quarkus-maven-plugin</artifactId>
          <version>${quarkus.version}</version>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>

  <profiles>
    <profile>
      <!-- This module compiles against a release, which "it/run test released" builds first. -->
      <id>released</id>
      <activation>
        <property>
          <name>released.dir</name>
        </property>
      </activation>
      <modules>
        <module>released</module>
      </modules>
    </profile>
  </profiles>
</project>
